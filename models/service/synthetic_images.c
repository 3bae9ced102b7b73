#include "models/service/synthetic.h"

#include <math.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

enum { SIDE = 72, PATCH = 6, CHANNELS = 32, FIRST_WAVELENGTH = 415, WAVELENGTH_STEP = 10 };

static double bell(double x, double centre, double width)
{
    return exp(-0.5 * pow((x - centre) / width, 2));
}

/* One patch in twelve is a bright rim, whose shoulder at 550 nm grows with the disease. */
static void draw_channel(Draw draw, int wavelength, Random *noise, guint16 *pixels)
{
    double background = 0.06 * random_uniform(&draw.person);
    double burden = draw.effect * (0.7 + 0.3 * random_uniform(&draw.person));
    double probe = bell(wavelength, 440, 16) + 0.7 * bell(wavelength, 465, 20) + 0.2 * bell(wavelength, 510, 50) + 0.02;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        Random patch = random_stream(draw.run, "patch", i / SIDE / PATCH * SIDE + i % SIDE / PATCH);
        bool rim = random_below(&patch, 12) == 0;
        double light = (rim ? 2000 : 600) *
                       (probe + bell(wavelength, 550, 30) * (rim ? 0.25 + 0.2 * fmin(burden, 1) : background));
        pixels[i] = (guint16)fmax(light + sqrt(light) * random_normal(noise), 0);
    }
}

static GBytes *write_ome_tiff(Draw draw)
{
    g_autoptr(GString) xml = g_string_new(NULL);
    g_string_printf(
        xml,
        "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\"><Image ID=\"Image:0\" Name=\"synthetic\">"
        "<Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" Type=\"uint16\" SizeX=\"%d\" SizeY=\"%d\" SizeC=\"%d\" "
        "SizeZ=\"1\" SizeT=\"1\">",
        SIDE, SIDE, CHANNELS);
    for (int c = 0; c < CHANNELS; c++)
        g_string_append_printf(xml, "<Channel ID=\"Channel:0:%d\" EmissionWavelength=\"%d\"/>", c,
                               FIRST_WAVELENGTH + c * WAVELENGTH_STEP);
    g_string_append(xml, "<TiffData/></Pixels></Image></OME>");
    int file = memfd_create("synthetic", MFD_CLOEXEC);
    TIFF *tiff = TIFFFdOpen(dup(file), "synthetic", "w");
    g_assert(tiff);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, xml->str);
    Random noise = random_stream(draw.run, "noise", 0);
    for (int c = 0; c < CHANNELS; c++) {
        guint16 pixels[SIDE * SIDE];
        draw_channel(draw, FIRST_WAVELENGTH + c * WAVELENGTH_STEP, &noise, pixels);
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        TIFFWriteEncodedStrip(tiff, 0, pixels, sizeof pixels);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    close(file);
    return g_mapped_file_get_bytes(mapped);
}

GPtrArray *synthetic_images(Synthesis synthesis)
{
    GPtrArray *files = files_new();
    g_autoptr(GString) sheet = g_string_append(g_string_new(synthetic_header(synthesis)), ",pathology\n");
    for (size_t i = 0; i < synthetic_count(synthesis); i++) {
        size_t start = sheet->len;
        Draw draw = synthetic_describe(synthesis, i, sheet);
        g_autofree char *name = g_strdup_printf("%.*s.tif", (int)strcspn(sheet->str + start, ","), sheet->str + start);
        files_add(files, "data", name, write_ome_tiff(draw));
        random_uniform(&draw.person);
        double burden = 0.7 + 0.3 * random_uniform(&draw.person);
        g_string_append_printf(sheet, ",%.1f\n", i / synthesis.replicates < synthesis.controls ? 1 : 1 + 8 * burden);
    }
    if (synthesis.labelled)
        files_add(files, "samples", "samples.csv", g_string_free_to_bytes(g_steal_pointer(&sheet)));
    return files;
}
