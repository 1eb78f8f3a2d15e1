// A problem on which no fixed β fails too often, and a tuned β always fails.

/** For each kind of sample: its probability, the sum of V over its single points, and V. */
function samples({ weight: w, size: d }) {
  const [ordinary, special, repeat] = [(7 * w) / 6, 7 * (1 - w), 1 / (6 * d)];
  return [
    {
      chance: (36 / 49) * (1 - repeat),
      one: 2 * ordinary,
      both: (7 * ordinary * (d - 1)) / (6 * d - 1),
    },
    { chance: 12 / 49, one: ordinary + special, both: 0 },
    { chance: (36 / 49) * repeat, one: 2 * ordinary, both: 7 * ordinary },
    { chance: 1 / 49, one: 2 * special, both: 7 * special },
  ];
}

/** W by Lemma 13.2, given ρ and 1 − ρ. */
const moment = ({ one, both }, kept, dropped) =>
  dropped ** 2 + kept * dropped * one + kept ** 2 * both;

function momentAt(sample, beta) {
  const t = Math.exp(-beta);
  return moment(sample, (1 - t) / (1 + 6 * t), (7 * t) / (1 + 6 * t));
}

/** W is a quadratic in ρ, so it is greatest at an end or at the vertex. */
function greatestMoment(sample) {
  const vertex = clamp(
    (sample.one - 2) / Math.max(2 * (sample.one - 1 - sample.both), 1e-300),
    0,
    1,
  );
  return Math.max(sample.both, moment(sample, vertex, 1 - vertex));
}

function failure(kinds, delta, momentOf) {
  return sum(kinds.map((sample) => (momentOf(sample) > 1 / delta ? sample.chance : 0)));
}

views.tuning = {
  panels: {
    moments: { title: "The bound fails where W is above 1/δ", x: "β", y: "W" },
    failure: { title: "How often it fails", x: "β", y: "probability of failure" },
  },
  readouts: [
    { name: "fixed", style: "catoni", label: "fails, β fixed", main: true },
    { name: "tuned", style: "invalid", label: "fails, β tuned", main: true },
    { name: "ordinary", style: "group_1", label: "W, two ordinary" },
    { name: "mixed", style: "group_2", label: "W, one of each" },
    { name: "repeated", style: "group_3", label: "W, one ordinary twice" },
    { name: "special", style: "group_4", label: "W, two special" },
  ],

  compute(state, data) {
    const kinds = samples(state);
    return {
      ...Object.fromEntries(data.kinds.map(([name], i) => [name, momentAt(kinds[i], state.beta)])),
      fixed: failure(kinds, state.delta, (sample) => momentAt(sample, state.beta)),
      tuned: failure(kinds, state.delta, greatestMoment),
      kinds,
    };
  },

  draw({ moments: left, failure: right }, { beta, delta }, values, data) {
    const betas = geomspace(...data.beta_axis, 240);
    left.axes({
      x: data.beta_axis,
      y: [data.w_axis[0], Math.max(data.w_axis[1], 1.05 / delta)],
      xLog: true,
    });
    left.vertical(beta, "guide");
    data.kinds.forEach(([name, label], i) => {
      left.curve(betas, (b) => momentAt(values.kinds[i], b), `group_${i + 1}`, { label });
      left.dot(beta, values[name], `group_${i + 1}`);
    });
    left.horizontal(1 / delta, "truth", { label: "1/δ" });

    right.axes({ x: data.beta_axis, y: [0, 1.05], xLog: true });
    right.vertical(beta, "guide");
    const rates = betas.map((b) => failure(values.kinds, delta, (sample) => momentAt(sample, b)));
    right.line(betas, rates, "catoni", { label: "β fixed in advance" });
    right.horizontal(values.tuned, "invalid", { label: "β tuned on the sample" });
    right.horizontal(delta, "truth", { label: "δ" });
    right.dot(beta, values.fixed, "catoni");
  },

  summary({ delta }, values, data) {
    const above = data.kinds.filter(([name]) => values[name] > 1 / delta).length;
    const verdict =
      values.tuned > delta
        ? "which is more than δ: this is a counterexample."
        : "which δ allows: this is no counterexample.";
    return (
      `At this β, ${above} of the 4 kinds of sample have W above 1/δ. ` +
      "With β tuned on each sample the bound fails with " +
      `probability ${formatNumber(values.tuned)}, ${verdict}`
    );
  },
};
