// The running example of Chapters 2 to 4. Its data come from thresholds.py.

/**
 * Each threshold's error rate on the first n points. A point is its label times the number of
 * thresholds that call it +1.
 */
function thresholdRisks({ thresholds, points }, n) {
  const sample = points.slice(0, n);
  // How the number of errors changes as the threshold passes each point.
  const changes = new Int32Array(thresholds.length + 1);
  for (const point of sample) changes[Math.abs(point)] += Math.sign(point);
  let errors = sample.filter((point) => point < 0).length;
  return thresholds.map((_, i) => {
    errors += changes[i];
    return errors / n;
  });
}

function drawThresholdRisks(plot, empirical, { thresholds, true_risks: trueRisks }) {
  plot.line(thresholds, empirical, "empirical", { label: true });
  plot.line(thresholds, trueRisks, "truth", { label: true });
}
