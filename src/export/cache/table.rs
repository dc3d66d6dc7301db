//! One frame of a cache as a table with a row for each agent: in binary PLY, or in CSV.

use std::io::{self, Write};

use glam::Vec3;

use super::{CacheFrame, write_each};
use crate::appearance::particle::Particle;
use crate::scene::encode;

/// The type in PLY and the name of each column.
const COLUMNS: [(&str, &str); 14] = [
    ("float", "x"),
    ("float", "y"),
    ("float", "z"),
    ("float", "vx"),
    ("float", "vy"),
    ("float", "vz"),
    ("uchar", "red"),
    ("uchar", "green"),
    ("uchar", "blue"),
    ("uchar", "alpha"),
    ("int", "id"),
    ("float", "age"),
    ("float", "size"),
    ("int", "flock"),
];

/// Returns a particle's colour in sRGB, and its opacity, a byte each.
fn color_bytes(particle: &Particle) -> [u8; 4] {
    let color = particle.color.as_dvec4();
    color.truncate().map(encode).extend(color.w).to_array().map(|level| (255.0 * level).round() as u8)
}

pub(in super::super) fn write_ply(file: &mut dyn Write, frame: &CacheFrame) -> io::Result<()> {
    writeln!(file, "ply\nformat binary_little_endian 1.0")?;
    writeln!(file, "comment made by throng, at {} seconds", frame.seconds)?;
    writeln!(file, "comment axes: x right, y down, z away from the viewer; so up is -Y and forward is Z")?;
    writeln!(file, "comment units: points and seconds; size is a diameter; colour is sRGB")?;
    for (number, cloud) in frame.clouds.iter().enumerate() {
        // A header is ASCII.
        writeln!(file, "comment flock {number} {}", cloud.name.escape_default())?;
    }
    writeln!(file, "element vertex {}", frame.clouds.iter().map(|cloud| cloud.particles.len()).sum::<usize>())?;
    for (kind, name) in COLUMNS {
        writeln!(file, "property {kind} {name}")?;
    }
    writeln!(file, "end_header")?;
    for (number, cloud) in (0u32..).zip(&frame.clouds) {
        write_each(file, &cloud.particles, |row, particle| {
            for vector in [particle.position, particle.velocity] {
                row.extend(vector.to_array().map(f32::to_le_bytes).as_flattened());
            }
            row.extend(color_bytes(particle));
            row.extend(particle.id.to_le_bytes());
            row.extend(particle.age.to_le_bytes());
            row.extend(particle.size.to_le_bytes());
            row.extend(number.to_le_bytes());
            Ok(())
        })?;
    }
    Ok(())
}

pub(in super::super) fn write_csv(file: &mut dyn Write, frame: &CacheFrame) -> io::Result<()> {
    writeln!(file, "{}", COLUMNS.map(|(_, name)| name).join(","))?;
    for (number, cloud) in frame.clouds.iter().enumerate() {
        write_each(file, &cloud.particles, |row, particle| {
            for Vec3 { x, y, z } in [particle.position, particle.velocity] {
                write!(row, "{x},{y},{z},")?;
            }
            let [red, green, blue, alpha] = color_bytes(particle);
            let Particle { id, age, size, .. } = particle;
            writeln!(row, "{red},{green},{blue},{alpha},{id},{age},{size},{number}")
        })?;
    }
    Ok(())
}
