//! A finished picture as a PNG file, with a title, a legend, axes and a ruler.

use crate::colour::Rgb;
use crate::number;
use crate::scene::{Anchor, LINE_HEIGHT, Paint, Scene, Sheet, shortened, text_width};

/// The room around the legend and the ruler, in units of the scene.
const MARGIN: f64 = 14.0;
/// Longer names are cut.
const NAME_WIDTH: f64 = 170.0;

/// A picture and what explains it.
#[derive(Clone, Debug, Default)]
pub struct Plate<'a> {
    /// Width and height, in pixels.
    pub size: [usize; 2],
    /// Red, green and blue, in rows from the top left corner.
    pub pixels: &'a [Rgb],
    /// The line above the legend.
    pub title: &'a str,
    /// Names and their colours. Those that do not fit are counted.
    pub legend: &'a [(String, Rgb)],
    /// What a pixel spans.
    pub pixel_mm: f64,
    /// How far to the right and up a unit step along x, y and z leads.
    pub axes: [[f64; 2]; 3],
}

impl Plate<'_> {
    /// The file, of the picture's size.
    pub fn png(&self) -> Vec<u8> {
        let size = self.size.map(|side| side.max(1));
        let mut pixels = self.pixels.to_vec();
        pixels.resize(size[0] * size[1], [255; 3]);
        let zoom = (size[0] as f64 / 1000.0)
            .min(size[1] as f64 / 600.0)
            .max(0.75);
        let [width, height] = size.map(|side| side as f64 / zoom);
        let mut sheet = Sheet {
            size,
            pixels,
            zoom,
            top: 0.0,
        };
        let mut scene = Scene::default();
        // A thumbnail has no room for words.
        if width.min(height) >= 240.0 {
            let [right, bottom] = self.legend(&mut scene, height - 130.0);
            for y in 0..(bottom * zoom) as i64 {
                for x in 0..(right * zoom) as i64 {
                    sheet.blend([x, y], Paint::of([255; 3]).faded(0.8), 1.0);
                }
            }
            self.bearings(&mut scene, height, self.pixel_mm * zoom);
        }
        scene.painted_on(sheet)
    }

    /// Returns its bottom right corner.
    fn legend(&self, scene: &mut Scene, room: f64) -> [f64; 2] {
        let fitting = ((room / LINE_HEIGHT) as usize).clamp(3, 24) - 1;
        let shown = if self.legend.len() > fitting {
            fitting - 1
        } else {
            fitting
        };
        let rest = self.legend.len().saturating_sub(shown);
        let rest = format!("and {rest} more");
        let names = self.legend.iter().take(shown);
        let lines = [(self.title, None)]
            .into_iter()
            .chain(names.map(|(name, colour)| (name.as_str(), Some(*colour))))
            .chain((self.legend.len() > shown).then_some((rest.as_str(), None)));
        let [mut right, mut y] = [0.0f64, MARGIN + LINE_HEIGHT / 2.0 - 4.0];
        for (index, (name, colour)) in lines.enumerate() {
            let x = if index == 0 { MARGIN } else { MARGIN + 19.0 };
            if let Some(colour) = colour {
                scene.dots(vec![[MARGIN + 6.0, y]], Paint::INK.faded(0.45), 6.6);
                scene.dots(vec![[MARGIN + 6.0, y]], Paint::of(colour), 6.0);
            }
            let name = shortened(name, NAME_WIDTH + if index == 0 { 60.0 } else { 0.0 });
            scene.text([x, y], &name, Anchor::Start);
            right = right.max(x + text_width(&name));
            y += LINE_HEIGHT + if index == 0 { 5.0 } else { 0.0 };
        }
        [right + MARGIN, y]
    }

    fn bearings(&self, scene: &mut Scene, height: f64, unit_mm: f64) {
        let ink = Paint::INK.faded(0.8);
        let along = |[right, up]: [f64; 2], reach: f64| {
            [MARGIN + 36.0 + reach * right, height - 80.0 - reach * up]
        };
        for (axis, name) in self.axes.into_iter().zip(["x", "y", "z"]) {
            if axis[0].hypot(axis[1]) > 0.1 {
                scene.lines(vec![vec![along(axis, 0.0), along(axis, 25.0)]], ink, 1.0);
                scene.text(
                    along(axis, 25.0 + 9.0 / axis[0].hypot(axis[1])),
                    name,
                    Anchor::Middle,
                );
            }
        }
        let power = 10f64.powf((130.0 * unit_mm).log10().floor());
        let lengths = [5.0, 2.0, 1.0].map(|digit| digit * power);
        let fits = |length: &f64| length.is_normal() && *length <= 130.0 * unit_mm;
        if let Some(length_mm) = lengths.into_iter().find(fits) {
            let (right, y) = (MARGIN + length_mm / unit_mm, height - MARGIN);
            let ruler = vec![[MARGIN, y - 4.0], [MARGIN, y], [right, y], [right, y - 4.0]];
            scene.lines(vec![ruler], ink, 1.0);
            let label = match length_mm {
                1000.0.. => number(length_mm / 1000.0, 1) + " m",
                _ => number(length_mm, 1) + " mm",
            };
            scene.text([(MARGIN + right) / 2.0, y - 12.0], &label, Anchor::Middle);
        }
    }
}
