//! The results of one solve for a given excited fraction.

use photora_ase::{Flux, LasingPath, Sites};
use photora_medium::Mesh;
use photora_report::{Axis, FieldMap, Histogram, LinePlot, Section, Series};

use super::flux::{Solved, band_arrays, flux_arrays, judge, judge_lasing, site_word};
use super::maps::Maps;
use super::{FLUX_UNIT, add_vtk, add_worst_path, greatest, path_in_words};
use crate::ase::Steady;
use crate::ase::rows::Rows;
use crate::results::Array;
use crate::solver::{Curve, Output, Picture};

pub(in crate::ase) fn describe_flux(output: &mut Output, case: &Steady, solved: Solved) {
    let Solved {
        flux,
        bands,
        worst_path,
    } = solved;
    let (maps, sites) = (Maps::new(&case.medium), case.sites);
    let errors: Vec<_> = flux
        .flux
        .iter()
        .zip(&flux.flux_error)
        .map(|(flux, error)| if *flux > 0.0 { error / flux } else { 0.0 })
        .collect();
    judge(output, case, &flux);
    add_figures(output, case, &flux, &errors);

    let flux_axis = || Axis::new("ASE flux", "photons/cm²/s").including(0.0);
    let flux_map = maps.plan("ASE flux", flux_axis(), sites, &flux.flux);
    let depletion_map = maps
        .plan(
            "Depletion by ASE",
            Axis::new("Loss of excited fraction", "1/s"),
            sites,
            &flux.depletion,
        )
        .diverging(0.0)
        .caption("Negative where more ASE is absorbed than stimulated.");
    add_picture(output, "flux.png", &flux_map);
    let side_map = maps.side("ASE flux, from the side", flux_axis(), sites, &flux.flux);
    let excited_map = maps.plan(
        "Excited fraction",
        Axis::new("Excited fraction", "").including(0.0),
        Sites::Cells,
        &case.excited,
    );
    let maps_section = Section::new("Flux and depletion")
        .with(flux_map)
        .with(depletion_map)
        .with(side_map);
    output
        .sections
        .push(maps_section.with(excited_map.mesh_edges()));
    add_radial_curve(output, case, &flux.flux);
    if !bands.is_empty() {
        add_bands(output, case, &bands, &flux.flux);
    }
    if let Some(path) = &worst_path {
        add_path(output, case, &maps, path);
    }
    output.sections.push(accuracy(case, errors, &flux.rays));
    add_fields(output, case, flux);
}

/// The flux has no finite value, so none is given.
pub(in crate::ase) fn describe_lasing(output: &mut Output, case: &Steady, path: &LasingPath) {
    judge_lasing(output, path);
    let from_above = add_path(output, case, &Maps::new(&case.medium), path);
    output.figure(
        "lasing_wavelength",
        "Lasing wavelength",
        path.wavelength_nm,
        "nm",
    );
    add_picture(output, "worst_path.png", &from_above);
    output
        .arrays
        .push(Array::along("excited", "1", "cell", case.excited.clone()));
}

fn add_picture(output: &mut Output, file: &str, map: &FieldMap) {
    output.picture = Some(Picture::Map(Box::new(map.clone())));
    output.png(file, map.clone());
}

fn add_path(output: &mut Output, case: &Steady, maps: &Maps<'_>, path: &LasingPath) -> FieldMap {
    add_worst_path(output, path, None);
    let [above, side] = maps.path("worst path", path, &case.excited);
    let text = format!(
        "Lasing begins where gain equals loss. Here {}.",
        path_in_words(path)
    );
    output.sections.push(
        Section::new("Parasitic lasing")
            .text(text)
            .with(above.clone())
            .with(side),
    );
    above
}

fn add_figures(output: &mut Output, case: &Steady, flux: &Flux, errors: &[f64]) {
    let (medium, mesh) = (&case.medium, &case.medium.mesh);
    // The rates are smooth where the excited fraction jumps, so a cell takes them from its points,
    // and not the depletion.
    let [emission, absorption] =
        [&flux.emission_rate, &flux.absorption_rate].map(|rates| match case.sites {
            Sites::Points => mesh.means_in_cells(rates),
            Sites::Cells => rates.clone(),
        });
    let (mut stored_j, mut spontaneous, mut net_stimulated) = (0.0, 0.0, 0.0);
    for (cell, excited) in case.excited.iter().enumerate() {
        let material = medium.material_of(cell);
        let Some(ions) = material.ions.as_ref().filter(|_| !material.cladding) else {
            continue;
        };
        let count = medium.ions_per_cm3[cell] * mesh.cell_volume_cm3(cell);
        stored_j += count * excited * ions.stored_energy_j();
        spontaneous += count * excited / ions.lifetime_s();
        net_stimulated += count * (excited * emission[cell] - (1.0 - excited) * absorption[cell]);
    }
    output.figure(
        "peak_flux",
        "Peak ASE flux",
        greatest(flux.flux.iter().copied()),
        FLUX_UNIT,
    );
    output.figure(
        "peak_depletion",
        "Peak depletion",
        greatest(flux.depletion.iter().copied()),
        "1/s",
    );
    output.figure(
        "ase_to_fluorescence",
        "Net ASE loss over fluorescence",
        100.0 * net_stimulated / spontaneous,
        "%",
    );
    output.figure("initial_stored_energy", "Stored energy", stored_j, "J");
    output.figure(
        "greatest_error",
        "Greatest standard error",
        100.0 * greatest(errors.iter().copied()),
        "%",
    );
    output.figure(
        "total_rays",
        "Rays",
        flux.rays.iter().map(|&rays| rays as f64).sum(),
        "1",
    );
}

fn site_position_cm(mesh: &Mesh, sites: Sites, site: usize) -> [f64; 3] {
    match sites {
        Sites::Points => mesh.point_cm(site),
        Sites::Cells => mesh.cell_centre_cm(site),
    }
}

/// The mean flux in rings around the middle, for a sweep to overlay.
fn add_radial_curve(output: &mut Output, case: &Steady, flux: &[f64]) {
    const RINGS: usize = 24;
    let [least, most] = case.medium.mesh.bounds_cm();
    let radius_cm = |site: usize| {
        let [x, y, _] = site_position_cm(&case.medium.mesh, case.sites, site);
        (x - 0.5 * (least[0] + most[0])).hypot(y - 0.5 * (least[1] + most[1]))
    };
    let outer_cm = greatest((0..flux.len()).map(radius_cm));
    let mut rings = [(0.0, 0.0, 0.0); RINGS];
    for (site, flux) in flux.iter().enumerate() {
        let ring =
            &mut rings[((radius_cm(site) / outer_cm * RINGS as f64) as usize).min(RINGS - 1)];
        *ring = (ring.0 + 1.0, ring.1 + radius_cm(site), ring.2 + flux);
    }
    let filled = rings.iter().filter(|ring| ring.0 > 0.0);
    let (x, y) = filled
        .map(|(sites, radius, flux)| (radius / sites, flux / sites))
        .unzip();
    let flux_axis = Axis::new("Mean ASE flux", "photons/cm²/s").including(0.0);
    let frame = LinePlot::new(
        "ASE flux by radius",
        Axis::new("Distance from the axis", "cm"),
        flux_axis,
    );
    output.curves.push(Curve {
        name: "flux",
        frame,
        x_unit: "cm",
        x,
        y,
    });
}

fn add_bands(output: &mut Output, case: &Steady, bands: &[Flux], total: &[f64]) {
    let edges = &case.band_edges_nm;
    output.arrays.extend(band_arrays(case, bands));

    let brightest = (0..total.len())
        .max_by(|&a, &b| total[a].total_cmp(&total[b]))
        .unwrap_or(0);
    let spans = Rows::of(&case.medium.materials).spans_nm(edges);
    let filled: Vec<_> = bands
        .iter()
        .zip(spans)
        .filter_map(|(band, span)| Some((band, span?)))
        .collect();
    if filled.len() < bands.len() {
        let (empty, all) = (bands.len() - filled.len(), bands.len());
        output.warnings.push(format!(
            "{empty} of the {all} bands hold no row of the spectrum, and so have no flux"
        ));
    }
    let centres: Vec<_> = filled
        .iter()
        .map(|(_, [from, to])| 0.5 * (from + to))
        .collect();
    let per_nm = |value: &dyn Fn(&Flux) -> f64| {
        filled
            .iter()
            .map(|(band, [from, to])| value(band) / (to - from))
            .collect::<Vec<_>>()
    };
    let at_peak = per_nm(&|band| band.flux[brightest]);
    let mean = per_nm(&|band| band.flux.iter().sum::<f64>() / total.len() as f64);
    let flux_axis = Axis::new("Spectral flux", "photons/cm²/s/nm").including(0.0);
    let frame = LinePlot::new("Spectrum of ASE", Axis::new("Wavelength", "nm"), flux_axis);
    let series = |label: String, y: &[f64]| match Series::new(label, centres.clone(), y) {
        series if y.len() <= 20 => series.markers(),
        series => series,
    };
    let site = site_word(case.sites);
    let plot = frame
        .clone()
        .series(
            series(format!("brightest {site}"), &at_peak)
                .errors(per_nm(&|band| band.flux_error[brightest])),
        )
        .series(series(format!("mean of all {site}s"), &mean));
    output.sections.push(Section::new("Spectrum").with(plot));
    output.curves.push(Curve {
        name: "spectrum",
        frame,
        x_unit: "nm",
        x: centres,
        y: at_peak,
    });
}

fn accuracy(case: &Steady, errors: Vec<f64>, rays: &[u64]) -> Section {
    let counted = if matches!(case.sites, Sites::Points) {
        "Points"
    } else {
        "Cells"
    };
    let error_axis = Axis::new("Relative standard error", "")
        .percent()
        .including(0.0);
    let rays: Vec<_> = rays.iter().map(|&rays| rays as f64).collect();
    Section::new("Accuracy")
        .with(
            Histogram::new("Error of the flux", error_axis, counted, errors)
                .marker("tolerance", case.sampling.tolerance),
        )
        .with(Histogram::new(
            "Rays traced",
            Axis::new("Rays", "").powers_of_two(),
            counted,
            rays,
        ))
}

fn add_fields(output: &mut Output, case: &Steady, flux: Flux) {
    let shown = vec![
        ("flux", flux.flux.clone()),
        ("flux_error", flux.flux_error.clone()),
        ("depletion", flux.depletion.clone()),
        ("depletion_error", flux.depletion_error.clone()),
        ("rays", flux.rays.iter().map(|&rays| rays as f64).collect()),
    ];
    let mut arrays = flux_arrays(case, flux);
    arrays.push(Array::along("excited", "1", "cell", case.excited.clone()));
    output.arrays.splice(..0, arrays);

    let (at_points, mut in_cells) = match case.sites {
        Sites::Points => (shown, Vec::new()),
        Sites::Cells => (Vec::new(), shown),
    };
    in_cells.push(("excited", case.excited.clone()));
    add_vtk(output, &case.medium, at_points, in_cells);
}
