// Three test-set bounds: the curves that they invert, and their exact coverage.

// Loosest first, so that the tightest is drawn on top. `chance` is the upper bound on P(K ≤ k)
// that the bound's proof uses when the true risk is p. The binomial tail's is exact.
const BOUNDS = {
  hoeffding: {
    bound: (k, n, delta) => hoeffdingBound(k / n, n, delta),
    chance: (k, n, p) => Math.exp(-2 * n * Math.max(0, p - k / n) ** 2),
  },
  chernoff: {
    bound: (k, n, delta) => chernoffBound(k / n, n, delta),
    chance: (k, n, p) => (p > k / n ? Math.exp(-n * klBernoulli(k / n, p)) : 1),
  },
  binomial_tail: { bound: binomialTailBound, chance: binomialCdf },
};

/** The true risks that both panels show: an interval that holds k/n and all three bounds. */
function risksInView({ k, n, delta }) {
  const margin = hoeffdingMargin(0, n, delta);
  const high = Math.min(1, k / n + 1.45 * margin);
  return [Math.max(0, high - 1.7 * margin), high];
}

/** Coverage against the true risk, from low to high. It jumps at the bound for each count. */
function sawtooth(bound, { k, n, delta }, [low, high]) {
  const edge = (j) => (j < 0 ? 0 : bound(j, n, delta));
  const [risks, coverage] = [[], []];
  let j = k;
  while (edge(j) > low) j--;
  for (let from = low; from < high; j++) {
    // Between the bounds for j and j + 1 errors, the counts that fail are 0 to j.
    const to = Math.min(high, edge(j + 1));
    for (const p of linspace(from, to, 2 + Math.floor((200 * (to - from)) / (high - low)))) {
      risks.push(p);
      coverage.push(1 - binomialCdf(j, n, p));
    }
    from = to;
  }
  return [risks, coverage];
}

function drawChances(plot, { k, n, delta }, values, x) {
  const y = [delta / 100, 1];
  plot.axes({ x, y, yLog: true });

  plot.horizontal(delta, "guide");
  plot.text(x[0], delta, "δ", { dx: 12, dy: 14 });
  const ps = ascending([...linspace(x[0], x[1], 200), k / n, ...Object.values(values)]);
  for (const [name, { chance }] of Object.entries(BOUNDS)) {
    const label =
      name === "binomial_tail" ? "exact (binomial tail)" : `${STYLES[name].label}'s inequality`;
    plot.curve(ps, (p) => chance(k, n, p), name, { label });
    if (values[name] === 1) continue;
    plot.line([values[name], values[name]], [y[0], delta], name, { opacity: 0.5 });
    plot.dot(values[name], delta, name, { radius: 3.5 });
    plot.dot(values[name], binomialCdf(k, n, values[name]), name, { hollow: true, radius: 6.5 });
  }
}

function drawCoverage(plot, state, values, x) {
  const { k, n, delta } = state;
  plot.axes({ x, y: [1 - 1.25 * delta, 1] });
  plot.horizontal(1 - delta, "guide");
  plot.text(x[1], 1 - delta, "required: 1 − δ", { dx: -12, dy: 20 });
  for (const [name, { bound }] of Object.entries(BOUNDS)) {
    plot.line(...sawtooth(bound, state, x), name, { label: true });
    if (values[name] < 1) {
      plot.dot(values[name], 1 - binomialCdf(k, n, values[name]), name, {
        hollow: true,
        radius: 6.5,
      });
    }
  }
}

views.holdout = {
  panels: {
    chances: {
      title: "Each bound is where a curve falls to δ",
      x: "candidate true risk p",
      y: "chance of k errors or fewer",
    },
    coverage: { title: "How often each bound holds", x: "true risk p", y: "coverage" },
  },
  readouts: Object.keys(BOUNDS).map((name) => ({ name, style: name, bound: true, main: true })),

  compute: ({ k, n, delta }) =>
    Object.fromEntries(
      Object.entries(BOUNDS).map(([name, { bound }]) => [name, bound(k, n, delta)]),
    ),

  draw(plots, state, values) {
    const x = risksInView(state);
    drawChances(plots.chances, state, values, x);
    drawCoverage(plots.coverage, state, values, x);
  },

  summary({ k, n, delta }, values) {
    if (k === n) {
      return "Every point is an error. No true risk can be ruled out, so all three bounds are 1.";
    }
    const informative = Object.keys(BOUNDS).filter((name) => values[name] < 1);
    const failures = informative.map(
      (name) => `${formatNumber(binomialCdf(k, n, values[name]))} (${STYLES[name].label})`,
    );
    const vacuous = values.hoeffding === 1 ? " Hoeffding's bound is capped at 1 here." : "";
    return (
      "The rings mark a true risk just above each bound. " +
      `There the bound is allowed to fail with probability ${formatNumber(delta)}, ` +
      `and does so with probability ${failures.join(", ")}.${vacuous}`
    );
  },
};
