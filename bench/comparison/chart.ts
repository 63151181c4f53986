import type { Results } from '../figures';

const PANELS = [
  ['Webhooks due at once, a second', 'burst', 'deliveriesPerSecond'],
  ['Sustained for a minute, a second', 'sustained', 'registersPerSecond'],
  ['Registers in batches, applied a second', 'batch', 'appliedPerSecond'],
  ['Single registers, a second', 'register', 'registersPerSecond'],
  ['p99 lateness at 1,000/s, ms (less is better)', 'lateness', 'at1000P99Ms'],
  ['p99 lateness at 5,000/s, ms (less is better)', 'lateness', 'at5000P99Ms'],
] as const;
const PANEL = { width: 430, height: 140, labelWidth: 120, barWidth: 230, rowHeight: 24 };

function panelOf(title: string, bars: readonly (readonly [string, number])[]): string {
  const longest = Math.max(...bars.map(([, value]) => value));
  const rows = bars.map(([name, value], row) => {
    const [y, width] = [34 + row * PANEL.rowHeight, Math.round((PANEL.barWidth * value) / longest)];
    const fill = name === 'Tocsin' ? '#4457d6' : '#b4bac9';
    return `<text y="${y + 13}">${name}</text>
<rect x="${PANEL.labelWidth}" y="${y}" width="${width}" height="17" rx="2" fill="${fill}"/>
<text x="${PANEL.labelWidth + width + 6}" y="${y + 13}">${value.toLocaleString('en')}</text>`;
  });
  return [`<text y="22" font-weight="bold">${title}</text>`, ...rows].join('\n');
}

/** The medians, as SVG. */
export function chartOf(results: Results): string {
  const panels = PANELS.filter(([, work]) => results[work]).map(([title, work, figure], index) => {
    const bars = Object.entries(results[work] ?? {}).map(
      ([name, { median }]) => [name, median[figure] ?? 0] as const,
    );
    const place = [16 + (index % 2) * PANEL.width, 4 + Math.floor(index / 2) * PANEL.height];
    return `<g transform="translate(${place.join()})">\n${panelOf(title, bars)}\n</g>`;
  });
  const size = `width="${2 * PANEL.width}" height="${Math.ceil(panels.length / 2) * PANEL.height + 8}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#191d28">
<rect ${size} fill="#fff"/>
${panels.join('\n')}
</svg>
`;
}
