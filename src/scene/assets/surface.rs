//! The surface of a model, over which agents are spread.

use glam::{DVec2, DVec3, U8Vec4};

/// What a model's file holds. It has at least one vertex, and every index names one.
pub(crate) struct Mesh {
    pub vertices: Vec<DVec3>,
    /// The sRGB and alpha of each vertex; empty if the file has no colours.
    pub colors: Vec<[u8; 4]>,
    /// Empty for a point cloud.
    pub triangles: Vec<[u32; 3]>,
}

/// A mesh, ready to be sampled evenly.
pub(crate) struct Surface {
    mesh: Mesh,
    /// For each triangle, its area and that of all before it. It is empty if the mesh has no area.
    areas: Vec<f64>,
}

impl Surface {
    pub(crate) fn new(mesh: Mesh) -> Self {
        let mut total = 0.0;
        let mut areas = Vec::with_capacity(mesh.triangles.len());
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
            total += (b - a).cross(c - a).length() / 2.0;
            areas.push(total);
        }
        Self { mesh, areas: if total > 0.0 { areas } else { Vec::new() } }
    }

    pub(crate) fn is_white(&self) -> bool {
        self.mesh.colors.iter().all(|&color| color == [u8::MAX; 4])
    }

    fn color_of(&self, vertex: usize) -> [u8; 4] {
        self.mesh.colors.get(vertex).copied().unwrap_or([u8::MAX; 4])
    }

    /// Returns a point of the surface, and its colour. `along` picks a triangle by area, or else a vertex. `within`
    /// picks the point in the triangle. All three numbers are from 0 up to 1.
    pub(crate) fn point(&self, along: f64, within: DVec2) -> (DVec3, [u8; 4]) {
        let Some(total) = self.areas.last() else {
            let vertex = (along * self.mesh.vertices.len() as f64) as usize;
            return (self.mesh.vertices[vertex], self.color_of(vertex));
        };
        let triangle = self.areas.partition_point(|&area| area < along * total).min(self.areas.len() - 1);
        // The far half of the unit square is folded back onto the triangle.
        let DVec2 { x, y } = if within.element_sum() > 1.0 { 1.0 - within } else { within };
        let mut point = DVec3::ZERO;
        let mut color = glam::DVec4::ZERO;
        for (vertex, weight) in self.mesh.triangles[triangle].into_iter().zip([1.0 - x - y, x, y]) {
            point += self.mesh.vertices[vertex as usize] * weight;
            color += U8Vec4::from(self.color_of(vertex as usize)).as_dvec4() * weight;
        }
        (point, color.round().as_u8vec4().into())
    }
}
