/* Prints the hits of one step of a fast electron.  Usage: hits FILE.gdml [name=value ...] */
#include <photora.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(photora_status status) {
    if (status != PHOTORA_OK) {
        fprintf(stderr, "error: %s\n", photora_last_error());
        exit(status);
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: hits FILE.gdml [name=value ...]\n");
        return PHOTORA_BAD_INPUT;
    }
    photora_optical_detector *detector;
    const char *warnings;
    check(photora_optical_open(argv[1], (const char *const *)argv + 2, &detector));
    check(photora_optical_warnings(detector, &warnings));
    fputs(warnings, stderr);

    photora_optical_genstep step = {{
        {0},                     /* the integers below */
        {0, 0, 0, 0},            /* start and time */
        {0, 0, 2, 2},            /* step and its length */
        {0, -1, 1, 299.792f},    /* -, charge, weight, speed at the start */
        {1, 350, 600, 0},        /* 1/beta, range of wavelengths, least cosine */
        {1, 25, 25, 299.792f},   /* greatest sine squared, yields at both ends, speed at the end */
    }};
    const uint32_t cerenkov_with_50_photons[4] = {18, 0, 0, 50};
    memcpy(step.q[0], cerenkov_with_50_photons, sizeof step.q[0]);

    photora_optical_result *result;
    const photora_optical_photon *hits;
    size_t hit_count;
    check(photora_optical_trace(detector, 0, &step, 1, NULL, 0, &result));
    check(photora_optical_hits(result, &hits, &hit_count));
    for (size_t i = 0; i < hit_count; i++) {
        const char *path;
        check(photora_optical_sensor(detector, PHOTORA_OPTICAL_HIT_SENSOR(hits[i]), &path, NULL, NULL));
        printf("%s  %.2f ns  %.0f nm\n", path, hits[i].time_ns, hits[i].wavelength_nm);
    }
    photora_optical_free_result(result);
    photora_optical_close(detector);
    return 0;
}
