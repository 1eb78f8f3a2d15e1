// A vote of equally accurate voters whose errors are correlated, and its two certificates.

/** The probability that 0, 1, ..., M voters are wrong: a beta-binomial distribution. */
function wrongCounts({ accuracy, voters }, correlation) {
  const [p, counts] = [1 - accuracy, range(voters + 1)];
  if (correlation === 1) return counts.map((k) => (k === 0 ? 1 - p : 0) + (k === voters ? p : 0));
  const [wrong, right, all] = [p, 1 - p, 1].map((start) => {
    const logProducts = [0];
    for (let i = 0; i < voters; i++) {
      logProducts.push(logProducts[i] + Math.log(start * (1 - correlation) + i * correlation));
    }
    return logProducts;
  });
  return counts.map((k) =>
    Math.exp(logChoose(voters, k) + wrong[k] + right[voters - k] - all[voters]),
  );
}

function voteValues(state, correlation) {
  const { accuracy, voters, n, delta } = state;
  const [p, c] = [1 - accuracy, maurerComplexityTerm(0, n, delta)];
  const t = p ** 2 + p * (1 - p) * (correlation + (1 - correlation) / voters);
  const chances = wrongCounts(state, correlation);
  return {
    vote: sum(chances.slice(Math.ceil(voters / 2))),
    first_order: Math.min(2 * klInverse(p, c), 1),
    tandem: Math.min(4 * klInverse(t, c), 1),
    twice_p: 2 * p,
    four_t: 4 * t,
    chances,
  };
}

views.vote = {
  panels: {
    shares: {
      title: "How many voters are wrong at once",
      x: "W, the share of voters who are wrong",
      y: "probability",
    },
    bounds: { title: "The vote's risk and its bounds", x: "correlation ρ", y: "risk" },
  },
  readouts: [
    { name: "vote", style: "truth", label: "risk of the vote", main: true },
    { name: "first_order", style: "group_2", label: "first-order bound", bound: true, main: true },
    { name: "tandem", style: "group_1", label: "tandem bound", bound: true, main: true },
    { name: "twice_p", label: "2p" },
    { name: "four_t", label: "4t" },
  ],

  compute: (state) => voteValues(state, state.correlation),

  draw({ shares: left, bounds: right }, state, values) {
    const { voters, correlation } = state;
    const [shares, width, half] = [
      linspace(0, 1, voters + 1),
      Math.min(0.8 / voters, 0.08),
      Math.ceil(voters / 2),
    ];
    left.axes({ x: [-0.05, 1.05], y: [0, 1.1 * Math.max(...values.chances)] });
    left.vertical(0.5, "guide");
    left.bars(shares.slice(0, half), values.chances.slice(0, half), width, "posterior", {
      label: "vote right",
    });
    left.bars(shares.slice(half), values.chances.slice(half), width, "truth", {
      label: "vote wrong",
    });

    const correlations = linspace(0, 1, 41);
    const curves = correlations.map((rho) => voteValues(state, rho));
    right.axes({ x: [0, 1], y: [0, 1.05 * Math.max(curves.at(-1).tandem, values.first_order)] });
    right.vertical(correlation, "guide");
    for (const { name, style, label } of views.vote.readouts.filter(({ main }) => main)) {
      right.line(
        correlations,
        curves.map((at) => at[name]),
        style,
        { label },
      );
      right.dot(correlation, values[name], style);
    }
  },

  summary({ accuracy }, { vote, first_order, tandem }) {
    const risks =
      `One voter has risk ${formatNumber(1 - accuracy)}, ` +
      `and the vote has risk ${formatNumber(vote)}.`;
    if (Math.min(first_order, tandem) === 1) return `${risks} Both bounds are vacuous.`;
    const lower = tandem < first_order ? "tandem" : "first-order";
    return `${risks} The ${lower} bound is the lower one.`;
  },
};
