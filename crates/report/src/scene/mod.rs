//! A figure as a list of shapes, which can be written as SVG or painted into pixels.

mod paint;
mod svg;

use crate::colour::Rgb;
use crate::text::one_line;
use ab_glyph::{Font, FontRef};
use base64::Engine;
use std::sync::LazyLock;

pub(crate) use paint::Sheet;

/// From the top left corner of a scene, or fractions of a plot from its bottom left corner.
pub(crate) type Point = [f64; 2];

pub(crate) const WIDTH: f64 = 480.0;
pub(crate) const FONT_SIZE: f64 = 13.0;
pub(crate) const LINE_HEIGHT: f64 = 19.0;
/// The band above a figure that holds its title when it stands alone.
const TITLE_HEIGHT: f64 = 28.0;

/// Paints the text of PNG files. It is wider than the fonts that browsers pick, so it also
/// measures the room that a label needs in SVG.
static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid")
});

fn advance(character: char) -> f64 {
    let per_em = FONT.units_per_em().unwrap_or(1.0);
    FONT_SIZE * f64::from(FONT.h_advance_unscaled(FONT.glyph_id(character)) / per_em)
}

pub(crate) fn text_width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

/// One line, cut with an ellipsis if it is wider than `room`.
pub(crate) fn shortened(text: &str, room: f64) -> String {
    let text = one_line(text);
    if text_width(&text) <= room {
        return text;
    }
    let mut used = advance('…');
    let kept = text.chars().take_while(|&character| {
        used += advance(character);
        used <= room
    });
    kept.chain(['…']).collect()
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn at(&self, [x, y]: Point) -> Point {
        [
            self.left + x * self.width,
            self.top + (1.0 - y) * self.height,
        ]
    }

    /// The corners, and the first one again.
    pub fn border(&self) -> Vec<Point> {
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]]
            .map(|c| self.at(c))
            .into()
    }
}

/// Without a colour it is that of the text, which follows a light or dark page.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Paint {
    colour: Option<Rgb>,
    opacity: f64,
}

impl Paint {
    pub const INK: Self = Self {
        colour: None,
        opacity: 1.0,
    };

    pub fn of(colour: Rgb) -> Self {
        Self {
            colour: Some(colour),
            opacity: 1.0,
        }
    }

    pub fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, of a text that reads upwards.
    Upwards,
}

/// Rows of palette entries, from the top. Entry 0 is transparent.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub size: [usize; 2],
    pub entries: Vec<u8>,
    pub palette: Vec<Rgb>,
}

impl Image {
    pub fn data_url(&self) -> String {
        let bytes = encode_png(self.size, &self.entries, Some(&self.palette));
        format!(
            "data:image/png;base64,{}",
            base64::prelude::BASE64_STANDARD.encode(bytes)
        )
    }
}

/// `data` holds palette entries or, without a palette, red, green and blue.
fn encode_png([width, height]: [usize; 2], data: &[u8], palette: Option<&[Rgb]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    match palette {
        Some(palette) => {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(palette.as_flattened());
            encoder.set_trns(vec![0]);
        }
        None => encoder.set_color(png::ColorType::Rgb),
    }
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(data))
        .expect("an image is never empty, and its data match its size");
    bytes
}

#[derive(Clone, Debug)]
enum Shape {
    Lines {
        runs: Vec<Vec<Point>>,
        paint: Paint,
        width: f64,
        dashed: bool,
    },
    Dots {
        centres: Vec<Point>,
        paint: Paint,
        radius: f64,
    },
    Fill {
        polygons: Vec<Vec<Point>>,
        paint: Paint,
    },
    Text {
        baseline: Point,
        text: String,
        anchor: Anchor,
    },
    Image {
        area: Area,
        image: Image,
    },
}

/// Shapes in the order of painting, on a sheet that is [`WIDTH`] wide.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scene {
    pub height: f64,
    shapes: Vec<Shape>,
}

impl Scene {
    pub fn lines(&mut self, runs: Vec<Vec<Point>>, paint: Paint, width: f64) {
        self.stroke(runs, paint, width, false);
    }

    pub fn stroke(&mut self, runs: Vec<Vec<Point>>, paint: Paint, width: f64, dashed: bool) {
        if !runs.is_empty() {
            self.shapes.push(Shape::Lines {
                runs,
                paint,
                width,
                dashed,
            });
        }
    }

    pub fn dots(&mut self, centres: Vec<Point>, paint: Paint, radius: f64) {
        if !centres.is_empty() {
            self.shapes.push(Shape::Dots {
                centres,
                paint,
                radius,
            });
        }
    }

    pub fn fill(&mut self, polygons: Vec<Vec<Point>>, paint: Paint) {
        if !polygons.is_empty() {
            self.shapes.push(Shape::Fill { polygons, paint });
        }
    }

    /// The text is centred across its line at `at`.
    pub fn text(&mut self, at: Point, text: &str, anchor: Anchor) {
        let mut baseline = at;
        baseline[usize::from(anchor != Anchor::Upwards)] += 0.35 * FONT_SIZE;
        self.shapes.push(Shape::Text {
            baseline,
            text: one_line(text),
            anchor,
        });
    }

    pub fn image(&mut self, area: Area, image: Image) {
        self.shapes.push(Shape::Image { area, image });
    }

    /// Adds the title in the band above the sheet.
    fn titled(mut self, title: &str) -> Self {
        let title = shortened(title, WIDTH - 16.0);
        self.text(
            [WIDTH / 2.0, -TITLE_HEIGHT / 2.0 + 2.0],
            &title,
            Anchor::Middle,
        );
        self
    }
}
