import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import type { Stats } from "./stats.ts";

const size = { width: 720, height: 340 };
const plot = { left: 56, right: 696, top: 72, bottom: 296 };
const ink = { text: "#1f2328", faint: "#59636e", grid: "#e1e4e8" };
const series = [
  { key: "opened", name: "Opened", colour: "#8ab4f0" },
  { key: "merged", name: "Merged", colour: "#1a7f37" },
] as const;
const dayName = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

let ready: Promise<Buffer> | undefined;

/** The renderer is WebAssembly and the font comes with it, so a bare server draws the same image as a laptop. */
async function loadRendererAndFont(): Promise<Buffer> {
  const { resolve } = createRequire(import.meta.url);
  await initWasm(await readFile(resolve("@resvg/resvg-wasm/index_bg.wasm")));
  return readFile(resolve("@fontsource/atkinson-hyperlegible/files/atkinson-hyperlegible-latin-400-normal.woff2"));
}

/** PRs opened and merged in each week, as a PNG. */
export async function weeklyChart(weeks: Stats["weeks"]): Promise<Buffer> {
  ready ??= loadRendererAndFont();
  const font = { fontBuffers: [await ready] };
  const drawing = new Resvg(svgOf(weeks), { font, background: "white", fitTo: { mode: "zoom", value: 2 } });
  const image = drawing.render();
  const png = Buffer.from(image.asPng());
  image.free();
  drawing.free();
  return png;
}

function svgOf(weeks: Stats["weeks"]): string {
  const most = Math.max(...weeks.flatMap(({ opened, merged }) => [opened, merged]));
  const step = gridStep(most);
  const lines = Math.max(4, Math.ceil(most / step));
  const y = (value: number): number => plot.bottom - (value / (lines * step)) * (plot.bottom - plot.top);
  const slot = (plot.right - plot.left) / weeks.length;
  const bar = Math.min(slot * 0.38, 36);
  const labelEvery = Math.ceil(weeks.length / 13);

  const grid = Array.from({ length: lines + 1 }, (_, at) => [
    box(plot.left, y(at * step), plot.right - plot.left, 1, at === 0 ? ink.faint : ink.grid),
    label(plot.left - 10, y(at * step) + 4, at * step, "end"),
  ]);
  const bars = weeks.map((week, at) => {
    const middle = plot.left + (at + 0.5) * slot;
    const named = (weeks.length - 1 - at) % labelEvery === 0;
    return [
      named ? label(middle, plot.bottom + 22, dayName.format(week.start), "middle") : "",
      ...series.flatMap(({ key, colour }, nth) => {
        const [x, top] = [middle + (nth - 1) * bar, y(week[key])];
        const figure = week[key] > 0 && labelEvery === 1 ? label(x + bar / 2, top - 4, week[key], "middle", 10) : "";
        return [box(x, top, bar, plot.bottom - top, colour), figure];
      }),
    ];
  });
  const legend = series.map(({ name, colour }, nth) => [
    box(540 + nth * 86, 26, 12, 12, colour),
    label(558 + nth * 86, 37, name, "start", 14),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${size.width}" height="${size.height}">`,
    `<text x="24" y="38" font-size="20" fill="${ink.text}">Pull requests each week</text>`,
    ...[grid, bars, legend].flat(2),
    most === 0 ? label((plot.left + plot.right) / 2, y(2.4), "No pull requests in these weeks", "middle", 16) : "",
    "</svg>",
  ].join("");
}

/** 1, 2, 5, 10, 20, … so that five grid lines or fewer reach the highest bar. */
function gridStep(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 5)));
  return power * ([1, 2, 5].find((factor) => factor * power * 5 >= most) ?? 10);
}

function box(x: number, y: number, width: number, height: number, colour: string): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${colour}"/>`;
}

function label(x: number, y: number, text: string | number, anchor: string, fontSize: number = 12): string {
  return `<text x="${x}" y="${y}" font-size="${fontSize}" text-anchor="${anchor}" fill="${ink.faint}">${text}</text>`;
}
