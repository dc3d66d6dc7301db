//! The words that a flock's keys choose among.

use crate::scene::schema::setting::choice;

choice! {
    /// How marks meet what is under them.
    Blend {
        /// As light: overlaps are brighter.
        Add = "add",
        /// As ink: a covered pixel takes the mark's colour.
        Over = "over",
    }
}

choice! {
    /// What picks an agent's colour.
    ColorBy {
        /// Nothing: all have `color`.
        Fixed = "fixed",
        /// Its direction, clockwise from the right. The palette wraps round.
        Heading = "heading",
        /// Its speed, from `min_speed` to `max_speed`.
        Speed = "speed",
        /// Its id, from first to last.
        Id = "id",
        /// Its age, from birth to the end of its life.
        Age = "age",
        /// Its panic, from none to full.
        Panic = "panic",
        /// The picture of its `form`, at its home.
        Home = "home",
        /// The picture of `color_mask`, where the agent is now. Outside that, it is not drawn.
        Mask = "mask",
        /// The function `color` in its `rule`.
        Rule = "rule",
        /// How crowded it is, up to `density_range`.
        Density = "density",
        /// Chance. Each agent keeps its colour for life.
        Random = "random",
        /// In 3D, its distance ahead of the camera, from the world's nearest corner to its furthest.
        Depth = "depth",
        /// In 3D, its bank, from level to a quarter of a turn either way.
        Bank = "bank",
    }
}

choice! {
    /// Where in the terrain a flock likes to be.
    Habitat {
        /// Anywhere that is not solid.
        Open = "open",
        /// In water: it spawns there, and `avoid` treats air as a wall.
        Water = "water",
    }
}

choice! {
    /// What picks an agent's place along a ramp of size, opacity or angle.
    RampBy {
        /// Nothing: the ramp is not used.
        None = "none",
        /// Its age, from birth to the end of its life.
        Age = "age",
        /// Its speed, from `min_speed` to `max_speed`.
        Speed = "speed",
        /// How crowded it is, up to `density_range`.
        Density = "density",
        /// Its direction, clockwise from the right.
        Heading = "heading",
        /// Its panic, from none to full.
        Panic = "panic",
        /// Chance. Each agent keeps its place for life.
        Random = "random",
        /// How much of `ramp_mask` is where the agent is now.
        Mask = "mask",
        /// The function `size` or `angle` in its `rule`, whose result takes the place of the ramp.
        Rule = "rule",
        /// In 3D, its distance ahead of the camera, from the world's nearest corner to its furthest.
        Depth = "depth",
        /// In 3D, its bank, from level to a quarter of a turn either way.
        Bank = "bank",
    }
}

choice! {
    /// The order in which agents set off for their homes.
    StaggerBy {
        /// By their homes, from left to right.
        X = "x",
        /// By their homes, from top to bottom.
        Y = "y",
        /// By their homes, from the middle outward.
        Radius = "radius",
        /// By chance.
        Random = "random",
    }
}
