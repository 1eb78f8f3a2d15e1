// The bound of Theorem 11.2 built up a part at a time, and how much each of five changes would
// lower it.

const PARTS = [
  ["q", "empirical"],
  ["δ", "chernoff"],
  ["choices", "catoni_grid"],
  ["KL", "catoni"],
  ["draws", "generic"],
];
const LEVERS = [
  {
    name: "half_q",
    tick: "q / 2",
    label: "halving q",
    style: "empirical",
    change: ({ q }) => ({ q: q / 2 }),
  },
  {
    name: "half_kl",
    tick: "KL / 2",
    label: "halving KL",
    style: "catoni",
    change: ({ kl }) => ({ kl: kl / 2 }),
  },
  {
    name: "double_n",
    tick: "2n",
    label: "doubling n",
    style: "posterior",
    change: ({ n }) => ({ n: 2 * n }),
  },
  {
    name: "more_draws",
    tick: "10m",
    label: "ten times as many draws",
    style: "generic",
    change: ({ draws }) => ({ draws: 10 * draws }),
  },
  {
    name: "double_delta",
    tick: "2δ",
    label: "doubling δ",
    style: "chernoff",
    change: ({ delta }) => ({ delta: 2 * delta }),
  },
];

/** The bound after each of PARTS is added. The last is that of certify/tabular/shares.py. */
function runningTotals({ q, kl, n, delta, draws, model }, { priors, share }) {
  const betas = [2, 4, 8, 16].map((factor) => factor * Math.sqrt(12 / n));
  const best = (risk, divergence, chance) =>
    Math.min(...betas.map((beta) => catoniBound(risk, divergence, n, chance, beta)));
  const pairs = priors * betas.length;
  const exact = best(q, kl, delta / pairs);
  const whole =
    model === "linear"
      ? exact
      : best(chernoffBound(q, draws, share * delta), kl, (delta - share * delta) / pairs);
  return [q, best(q, 0, delta), best(q, 0, delta / pairs), exact, whole];
}

const fixed = (x) => (Math.abs(x) < 5e-5 ? 0 : x).toFixed(4).replace("-", "−");

/** One named column for each [name, style, from, to], with its height written above it. */
function drawColumns(plot, columns) {
  const ends = columns.flatMap(([, , from, to]) => [from, to]);
  const [low, high] = [Math.min(0, ...ends), Math.max(1e-4, ...ends)];
  // A logarithmic axis with no power of ten in it has no ticks, which leaves room for the names.
  plot.axes({ x: [2, 3], y: [low, high + 0.12 * (high - low)], xLog: true });
  const width = (plot.right - plot.left) / columns.length;
  columns.forEach(([name, style, from, to], i) => {
    const middle = plot.left + (i + 0.5) * width;
    const [left, right] = [middle - 0.36 * width, middle + 0.36 * width];
    plot.mark(`M${left},${plot.py(from)}V${plot.py(to)}H${right}V${plot.py(from)}Z`, style, {
      filled: true,
    });
    plot.write(name, middle, plot.bottom + 15, "middle");
    plot.write(fixed(to - from), middle, plot.py(Math.max(from, to)) - 5, "middle");
  });
}

views.levers = {
  panels: {
    parts: {
      title: "The bound in five parts",
      x: "parts, added from left to right",
      y: "running total",
    },
    gains: {
      title: "How much each change lowers it",
      x: "one change at a time",
      y: "fall in the bound",
    },
  },
  readouts: [
    { name: "bound", label: "the bound", bound: true },
    ...LEVERS.map(({ name, tick }) => ({ name, label: `with ${tick}`, bound: true })),
  ],

  compute(state, data) {
    const totals = runningTotals(state, data);
    const changed = LEVERS.map(({ name, change }) => [
      name,
      runningTotals({ ...state, ...change(state) }, data).at(-1),
    ]);
    return { totals, bound: totals.at(-1), ...Object.fromEntries(changed) };
  },

  draw(plots, _, values) {
    drawColumns(
      plots.parts,
      PARTS.map((part, i) => [...part, values.totals[i - 1] ?? 0, values.totals[i]]),
    );
    drawColumns(
      plots.gains,
      LEVERS.map(({ name, tick, style }) => [tick, style, 0, values.bound - values[name]]),
    );
  },

  summary(_, values) {
    const best = LEVERS[argmin(LEVERS.map(({ name }) => values[name]))];
    if (values.bound - values[best.name] < 5e-5) {
      return "No single change lowers the bound by enough to show.";
    }
    const parts = values.totals.map((total, i) => total - (values.totals[i - 1] ?? 0));
    const listed = PARTS.map(([name], i) => `${name} ${fixed(parts[i])}`).join(", ");
    return (
      `The parts are ${listed}. ` +
      `The best change is ${best.label}, ` +
      `which lowers the bound by ${fixed(values.bound - values[best.name])}.`
    );
  },
};
