// throng steers, and three.js draws. A world whose edges wrap is a torus, so the flock is shown on one.

import * as THREE from "three";
import { World } from "throng";

const [WIDTH, HEIGHT, COUNT] = [2000, 800, 30_000];
const world = await World.create(`
[world]
size = [${WIDTH}, ${HEIGHT}]
preroll = 3

[flock.birds]
count = ${COUNT}
separation = 1.5
alignment = 1.5
cohesion = 0.8
`);

const positions = new THREE.BufferAttribute(new Float32Array(3 * COUNT), 3);
const colors = new THREE.BufferAttribute(new Float32Array(3 * COUNT), 3);
const geometry = new THREE.BufferGeometry().setAttribute("position", positions).setAttribute("color", colors);
const torus = new THREE.Points(geometry, new THREE.PointsMaterial({ size: 0.035, vertexColors: true }));
torus.add(new THREE.Mesh(new THREE.TorusGeometry(2, 0.78, 32, 96), new THREE.MeshBasicMaterial({ color: "#0b0e18" })));
torus.rotation.x = -0.9;
const scene = new THREE.Scene().add(torus);
const camera = new THREE.PerspectiveCamera(40, innerWidth / innerHeight);
camera.position.z = 8.5 / Math.min(camera.aspect, 1);
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setPixelRatio(devicePixelRatio);
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const color = new THREE.Color();
world.play();
for (;;) {
  const birds = await world.agents("birds");
  for (let id = 0; id < COUNT; id++) {
    const [x = 0, y = 0, vx = 0, vy = 0] = birds.subarray(4 * id, 4 * id + 4);
    const aroundHole = (x / WIDTH) * 2 * Math.PI;
    const aroundTube = (y / HEIGHT) * 2 * Math.PI;
    const radius = 2 + 0.8 * Math.cos(aroundTube);
    positions.setXYZ(id, radius * Math.cos(aroundHole), radius * Math.sin(aroundHole), 0.8 * Math.sin(aroundTube));
    color.setHSL(Math.atan2(vy, vx) / (2 * Math.PI), 0.7, 0.5);
    colors.setXYZ(id, color.r, color.g, color.b);
  }
  positions.needsUpdate = colors.needsUpdate = true;
  renderer.render(scene, camera);
  await new Promise(requestAnimationFrame);
}
