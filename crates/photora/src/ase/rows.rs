//! The rows of a medium's spectra, which are the wavelengths that rays carry.

use photora_medium::Material;

/// The wavelengths that any spectrum of a medium has a row for.
pub(super) struct Rows {
    wavelengths_nm: Vec<f64>,
    /// The edges of the intervals that the rows stand for: one more than there are rows.
    pub edges_nm: Vec<f64>,
}

impl Rows {
    pub fn of(materials: &[Material]) -> Self {
        let spectra = materials
            .iter()
            .filter_map(|material| material.ions.as_ref())
            .flat_map(|ions| ions.spectra());
        let mut rows: Vec<f64> = spectra
            .flat_map(|(_, spectrum)| spectrum.wavelength_nm())
            .copied()
            .collect();
        rows.sort_by(f64::total_cmp);
        rows.dedup_by(|a, b| *a - *b < 1e-6);
        let middles: Vec<_> = rows
            .windows(2)
            .map(|pair| 0.5 * (pair[0] + pair[1]))
            .collect();
        let edges_nm = match rows[..] {
            [first, .., last] => [
                &[2.0 * first - middles[0]],
                &middles[..],
                &[2.0 * last - middles[middles.len() - 1]],
            ]
            .concat(),
            _ => rows.iter().flat_map(|row| [row - 0.5, row + 0.5]).collect(),
        };
        Self {
            wavelengths_nm: rows,
            edges_nm,
        }
    }

    /// For each band, the interval that its rows stand for; `None` if it holds no row. A row counts
    /// wholly to one band, so a flux per nm must be taken over this, not over the band.
    pub fn spans_nm(&self, band_edges_nm: &[f64]) -> Vec<Option<[f64; 2]>> {
        let last = band_edges_nm.len() - 1;
        let rows_below = |edge: usize| {
            let edge_nm = band_edges_nm[edge];
            self.wavelengths_nm
                .partition_point(|&row| row < edge_nm || (row == edge_nm && edge == last))
        };
        let span = |band: usize| {
            let [first, end] = [band, band + 1].map(rows_below);
            (first < end).then(|| [self.edges_nm[first], self.edges_nm[end]])
        };
        (0..last).map(span).collect()
    }
}
