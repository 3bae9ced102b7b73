/** Spectra as they were read. */

/** The palette of Okabe and Ito, which colour-blind readers can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

export const MOST_LINES = COLOURS.length;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./api.js").Spectrum[]} spectra
 */
export function plotSpectra(canvas, spectra) {
  const datasets = spectra.slice(0, MOST_LINES).map(({ sample, axis, values }, line) => ({
    label: sample,
    data: axis.map((x, point) => ({ x, y: values[point] })),
    borderColor: COLOURS[line],
    backgroundColor: COLOURS[line],
    borderWidth: 1.5,
    pointRadius: 0,
  }));
  const scales = {
    x: { type: "linear", bounds: "data", title: { display: true, text: "Wavenumber or wavelength" } },
    y: { title: { display: true, text: "Value in the file" } },
  };
  const earlier = Chart.getChart(canvas);
  if (earlier) {
    earlier.destroy();
  }
  return new Chart(canvas, { type: "line", data: { datasets }, options: { animation: false, maintainAspectRatio: false, scales } });
}
