// throng steers, and p5.js draws: each bird is a stroke of ink, and all of them shy from the mouse.

import p5 from "p5";
import { World } from "throng";

const world = await World.create(`
[world]
size = [${innerWidth}, ${innerHeight}]

[flock.birds]
count = 1500
separation = 1.5
alignment = 1.5
cohesion = 0.8

[force.mouse]
position = "pointer"
range = 160
repel = 6
`);
world.play();

new p5((/** @type {p5} */ sketch) => {
  sketch.setup = () => {
    sketch.createCanvas(...world.facts.size);
    sketch.stroke("#22303c");
    sketch.strokeWeight(2);
  };

  sketch.mouseMoved = () => void world.set("world.pointer", [sketch.mouseX, sketch.mouseY]);

  sketch.draw = async () => {
    const birds = await world.agents("birds");
    sketch.background("#f4efe4");
    for (let start = 0; start < birds.length; start += 4) {
      const [x = 0, y = 0, vx = 0, vy = 0] = birds.subarray(start, start + 4);
      sketch.line(x, y, x - vx * 0.08, y - vy * 0.08);
    }
  };
});
