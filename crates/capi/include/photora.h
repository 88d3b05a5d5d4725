/* Photora's C interface: link with -lphotora. The manual is docs/libraries.md.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * A function that returns photora_status checks its arguments. After a failure its outputs are
 * null or zero, arrays aside, and photora_last_error() gives the cause. Text is UTF-8.
 * An object that was closed or freed is refused, like a null one.
 * A call sets the caller's floating-point traps aside, and restores them.
 *
 * Later versions add functions, statuses, options and names of counts and results, and change
 * nothing that is here. The two structs are Opticks' arrays and never grow.
 */
#ifndef PHOTORA_H
#define PHOTORA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Take an unknown value as a failure. The numbers are the command line's exit statuses. */
typedef int32_t photora_status;
enum {
    PHOTORA_OK = 0,
    PHOTORA_FAILED = 1,       /* such as a missing GPU, or too little memory */
    PHOTORA_BAD_INPUT = 2,    /* an argument, a file or a genstep is at fault */
    PHOTORA_NOT_CONVERGED = 3 /* there are results, but those of some zones are not to be trusted */
};

/* The library's version, such as "0.1.0". */
const char *photora_version(void);

/* The cause of this thread's last failure, in one line, or "". Valid until its next failure. */
const char *photora_last_error(void);

/* ---- Optical photons, in mm, ns and nm ---------------------------------------------------- */

/* A geometry, ready on its device. Any number of threads may use one at the same time. */
typedef struct photora_optical_detector photora_optical_detector;

/* What became of one event. It stays valid after its detector is closed. */
typedef struct photora_optical_result photora_optical_result;

/* Opticks' (6,4) genstep. Integer fields hold the integer's bits: set them with memcpy. */
typedef struct photora_optical_genstep {
    float q[6][4];
} photora_optical_genstep;

/* Opticks' (4,4) photon or hit, in the world's frame. Input photons need only the floats. */
typedef struct photora_optical_photon {
    float position_mm[3];
    float time_ns; /* since the origin that the event's input uses */
    float direction[3];
    uint32_t count_bits; /* high 16: the photons merged into this hit */
    float polarization[3];
    float wavelength_nm;
    uint32_t flag_bits;   /* low 16: the bit of the last flag */
    uint32_t sensor_bits; /* low 24: sensor + 1; high 8: bits 32 to 39 of the index */
    uint32_t index;       /* the photon's place in its event */
    uint32_t flag_mask;   /* the bits of all flags of its history */
} photora_optical_photon;

/* The sensor that a hit reached, and the number of photons that the hit stands for. */
#define PHOTORA_OPTICAL_HIT_SENSOR(hit) (((hit).sensor_bits & 0xffffffu) - 1u)
#define PHOTORA_OPTICAL_HIT_PHOTONS(hit) ((hit).count_bits >> 16)

/* Reads a GDML file and prepares it. `options` is null, or a list of "name=value" that ends
 * with a null pointer. The first value shown is the default:
 *
 *   device=auto|cpu|gpu|all  auto falls back to the CPU; see photora_optical_device
 *   device=gpu0,gpu1,cpu     these devices, together
 *   threads=N                CPU threads, shared by all callers; by default one for each core
 *   seed=0
 *   hit_rule=geant4|opticks|arrival
 *   sensitive=VOLUME         may be repeated, and implies arrival; without it, arrival takes the
 *                            volumes tagged SensDet
 *   reemission=off|on        re-emit by REEMISSIONPROB, which Geant4 ignores
 *   max_steps=10000          a photon is then cut off, and counted
 *   max_photons=1e9          an event with more is refused, since its hits are held in memory
 *   merge_window=off|TIME    such as 1ns: one hit for each sensor and time bin
 */
photora_status photora_optical_open(const char *gdml_path, const char *const *options,
                                    photora_optical_detector **detector);

/* Calls that other threads have under way still finish. Null is allowed. */
void photora_optical_close(photora_optical_detector *detector);

/* Makes the photons of one event, follows them to their ends and waits for the hits.
 *
 * Without gensteps, all of `photons` are followed; with them, each genstep of type 19 takes the
 * next of `photons`. A pointer may be null if its count is 0. A faulty genstep is refused by its
 * index. The hits depend on the seed, `event` and the input, and not on other calls or threads,
 * so give each event its own number. Free the result with photora_optical_free_result.
 */
photora_status photora_optical_trace(const photora_optical_detector *detector, uint32_t event,
                                     const photora_optical_genstep *gensteps, size_t genstep_count,
                                     const photora_optical_photon *photons, size_t photon_count,
                                     photora_optical_result **result);

/* The hits, valid until the result is freed. They are in order of photon, unless merged. */
photora_status photora_optical_hits(const photora_optical_result *result,
                                    const photora_optical_photon **hits, size_t *hit_count);

/* One of the event's counts, by name:
 *
 *   photons                  made by the source
 *   steps
 *   ends                     more than photons if a wavelength shifter emits several; the sum of:
 *     detected, absorbed_in_bulk, absorbed_at_surface, left_world, cut_off, lost
 *   born_outside             photons that started outside the world
 *   killed_no_index          photons that met a material without RINDEX
 *   dropped_secondaries      shifted photons that were not followed
 */
photora_status photora_optical_count(const photora_optical_result *result, const char *name,
                                     uint64_t *count);

/* Null is allowed. */
void photora_optical_free_result(photora_optical_result *result);

/* The text that the functions below return is valid until the detector is closed. */

/* The device in use, with the reason if it is the CPU in place of a GPU. */
photora_status photora_optical_device(const photora_optical_detector *detector, const char **name);

/* Doubts about the geometry and the options, a line for each, or "". Show them to the user.
 * A GPU that fails later adds a line, so ask again at the end of a run. */
photora_status photora_optical_warnings(const photora_optical_detector *detector,
                                        const char **lines);

/* Sensors are the placed volumes that can be hit, numbered from 0. */
photora_status photora_optical_sensor_count(const photora_optical_detector *detector,
                                            uint32_t *count);

/* A sensor's path of placements, as /name#copy/name#copy; the innermost of those copy numbers
 * that is not 0; and its origin in the world. Pass null for what is not wanted. */
photora_status photora_optical_sensor(const photora_optical_detector *detector, uint32_t sensor,
                                      const char **path, int32_t *copy_number,
                                      double position_mm[3]);

/* ---- Non-LTE kinetics, in eV, cm, g, s and erg -------------------------------------------- */

/* The atomic models of a material, ready on their device. Threads may share one. */
typedef struct photora_nlte_solver photora_nlte_solver;

/* The conditions, populations and results of some zones. They outlive a closed solver.
 * Calls on the same zones take turns. */
typedef struct photora_nlte_zones photora_nlte_zones;

/* Prepares the material of a case file that has no zones; the path may be null. `options` is null,
 * or a list of "name=value" that ends with a null pointer:
 *
 *   device, threads, seed    as for a detector; no result depends on the seed
 *   any key of the case      such as element.symbol=Fe or opacity.energy=10eV:10keV:101:log
 */
photora_status photora_nlte_open(const char *case_path, const char *const *options,
                                 photora_nlte_solver **solver);

/* Null is allowed. */
void photora_nlte_close(photora_nlte_solver *solver);

/* As for a detector. The text is valid until the solver is closed. */
photora_status photora_nlte_device(const photora_nlte_solver *solver, const char **name);
photora_status photora_nlte_warnings(const photora_nlte_solver *solver, const char **lines);

/* A solver may have any number of sets of zones, such as one for each patch of a mesh. */
photora_status photora_nlte_create_zones(const photora_nlte_solver *solver, size_t zone_count,
                                         photora_nlte_zones **zones);

/* Null is allowed. */
void photora_nlte_free_zones(photora_nlte_zones *zones);

/* Copies one row for all zones, or a row for each. It holds until it is set again.
 *
 *   te                       the electron temperature, eV
 *   ne or density            /cm^3 or g/cm^3; the one that was set last counts
 *   ti                       the ion temperature, eV; by default te
 *   shares[element]          of the ions, by number; by default the case's
 *   trad, dilution           a diluted Planck field, eV; by default none, and 1
 *   intensity[group]         in place of that, erg/(cm^2 s sr eV) in the groups of radiation.energy
 *   size                     cm, for the escape of line photons; by default all escape
 *   populations[level]       those that the next step starts from
 */
photora_status photora_nlte_set(photora_nlte_zones *zones, const char *name, const double *values,
                                size_t count);

/* Finds the steady state, or advances the populations by dt_s under the present conditions.
 * A step holds the electron density and the escape of lines at their final values: with "density"
 * or "size", keep it so short that the ions change little.
 * After PHOTORA_NOT_CONVERGED the last error names the zones; any other failure changes nothing. */
photora_status photora_nlte_steady(photora_nlte_zones *zones);
photora_status photora_nlte_step(photora_nlte_zones *zones, double dt_s);

/* Copies a result of the last solve, zone after zone. `count` must be its number of values, which
 * photora_nlte_value_count gives even before a solve. docs/outputs.md has all; among them:
 *
 *   zbar, fractions[ion], populations[level], electron_density, ion_density, mass_density
 *   power                    radiated, erg/s per ion
 *   pressure, energy, heat_capacity        erg/cm^3, erg/g, erg/(g eV); with output.eos=true
 *   absorption[group], emission[group], rosseland[group], scattering[group],
 *   planck_mean, emission_mean, rosseland_mean         cm^2/g; with opacity.energy
 *   converged, degenerate, negative_absorption         1 or 0
 */
photora_status photora_nlte_get(const photora_nlte_zones *zones, const char *name, double *values,
                                size_t count);
photora_status photora_nlte_value_count(const photora_nlte_zones *zones, const char *name,
                                        size_t *count);

/* Doubts about the last solve, a line for each, or "". Valid until the next solve of these zones. */
photora_status photora_nlte_zone_warnings(const photora_nlte_zones *zones, const char **lines);

#ifdef __cplusplus
}
#endif

#endif /* PHOTORA_H */
