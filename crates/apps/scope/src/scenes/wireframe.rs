//! A solid that tumbles, seen in perspective.

use core::f32::consts::GOLDEN_RATIO;

use heapless::Vec;
use solderless_beam::{Point, Sketch};
use solderless_rtos::Word;

use super::{Legend, Scene, TICK_SECONDS};
use crate::{
    options::{Options, name, turn},
    scan::{Input, point},
};

type Vertex = [f32; 3];

/// From the eye to the solid's centre. Its vertices are at 1 from there.
const EYE: f32 = 3.5;
/// Radians in a second, about the upright and the level axis, when the stick is left alone.
const TUMBLE: Point = Point::new(0.7, 0.31);
const STICK_SPIN: f32 = 3.0;

#[derive(Clone, Copy, Word)]
enum Solid {
    Cube,
    Octahedron,
    Cuboctahedron,
    Icosahedron,
    Dodecahedron,
}

impl Solid {
    /// Its vertices are these, with their coordinates cycled and their signs flipped in every way.
    fn seeds(self) -> &'static [Vertex] {
        match self {
            Self::Cube => &[[1.0, 1.0, 1.0]],
            Self::Octahedron => &[[1.0, 0.0, 0.0]],
            Self::Cuboctahedron => &[[1.0, 1.0, 0.0]],
            Self::Icosahedron => &[[0.0, 1.0, GOLDEN_RATIO]],
            Self::Dodecahedron => &[[1.0, 1.0, 1.0], [0.0, GOLDEN_RATIO - 1.0, GOLDEN_RATIO]],
        }
    }
}

pub struct Wireframe {
    solid: Solid,
    vertices: Vec<Vertex, 20>,
    edges: Vec<[u8; 2], 30>,
    /// Two headings: about the upright axis, and then about the level one.
    attitude: [Point; 2],
    stick: Point,
    zoom: i8,
}

impl Wireframe {
    pub fn new() -> Self {
        let (vertices, edges, stick) = Default::default();
        let attitude = [0.5, 0.4].map(Point::heading);
        let mut wireframe = Self { solid: Solid::Cube, vertices, edges, attitude, stick, zoom: 8 };
        wireframe.build();
        wireframe
    }

    fn build(&mut self) {
        self.vertices.clear();
        for &seed in self.solid.seeds() {
            let radius = Point::new(Point::new(seed[0], seed[1]).length(), seed[2]).length();
            for (shift, signs) in (0..24).map(|image| (image / 8, image % 8)) {
                let sign = |axis: usize| if signs >> axis & 1 == 1 { -1.0 } else { 1.0 };
                let vertex = [0, 1, 2].map(|axis| sign(axis) * seed[(axis + shift) % 3] / radius);
                if !self.vertices.contains(&vertex) {
                    self.vertices.extend([vertex]);
                }
            }
        }

        // An edge joins each vertex to its nearest neighbours.
        let closeness = |one: u8, other: u8| {
            let [a, b] = [one, other].map(|index| self.vertices[usize::from(index)]);
            a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
        };
        let count = self.vertices.len() as u8;
        let closest = (1..count).map(|other| closeness(0, other)).fold(-1.0, f32::max);
        let pairs = (0..count).flat_map(|one| (0..one).map(move |other| [one, other]));
        self.edges = pairs.filter(|&[one, other]| closeness(one, other) > closest - 0.01).collect();
    }

    fn project(&self, [x, y, z]: Vertex) -> Point {
        let Point { x, y: z } = Point::new(x, z).turned(self.attitude[0]);
        let Point { x: y, y: z } = Point::new(y, z).turned(self.attitude[1]);
        Point::new(x, y) * (0.11 * f32::from(self.zoom) * EYE / (EYE + z))
    }
}

impl Scene for Wireframe {
    fn follow(&mut self, input: Input, _: &mut Options) -> bool {
        match input {
            Input::Stick(x, y) => self.stick = point(x, y),
            Input::Turn(1, by) => {
                turn(&mut self.solid, by);
                self.build();
                return true;
            }
            Input::Turn(2, by) => self.zoom = (self.zoom + by).clamp(2, 14),
            _ => {}
        }
        false
    }

    fn tick(&mut self, _: &Options) -> bool {
        let Point { x, y } = (TUMBLE + self.stick * STICK_SPIN) * TICK_SECONDS;
        for (heading, angle) in self.attitude.iter_mut().zip([x, y]) {
            *heading = heading.rotated(angle);
            // Rounding would slowly change its length.
            *heading = *heading * (1.0 / heading.length());
        }
        true
    }

    fn leave(&mut self) {
        self.stick = Point::CENTRE;
    }

    fn draw(&self, sketch: &mut Sketch, _: &Options) {
        let points: Vec<Point, 20> =
            self.vertices.iter().map(|&vertex| self.project(vertex)).collect();
        for &[from, to] in &self.edges {
            sketch.line(points[usize::from(from)], points[usize::from(to)]);
        }
    }

    fn legend(&self, _: &Options) -> Legend {
        Legend { title: name(self.solid), hint: "The stick spins it", knobs: ["solid", "zoom"] }
    }
}
