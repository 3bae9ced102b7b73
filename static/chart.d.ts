/** The part of Chart.js that the page uses. The library itself comes from the system when assayd is built. */
declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: object);
  static instances: Record<string, Chart>;
  destroy(): void;
}
