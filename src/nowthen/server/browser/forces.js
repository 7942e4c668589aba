// Lays out a small graph. Nothing is random, so the same graph always looks the same.

const ROUNDS = 300;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GRAVITY = 0.7;

/** A point in the unit square for each of `count` nodes. `edges` are pairs of their indexes. */
export function layOut(count, edges) {
  const points = Array.from({ length: count }, (_, n) => ({
    x: Math.sqrt(n) * Math.cos(n * GOLDEN_ANGLE),
    y: Math.sqrt(n) * Math.sin(n * GOLDEN_ANGLE),
  }));
  for (let round = 0; round < ROUNDS; round++) relax(points, edges, 0.5 * (1 - round / ROUNDS));
  const [across, down] = ["x", "y"].map((side) => fitted(points.map((point) => point[side])));
  return points.map((_, n) => ({ x: across[n], y: down[n] }));
}

function relax(points, edges, longestStep) {
  const moves = points.map(({ x, y }) => ({ x: -GRAVITY * x, y: -GRAVITY * y }));
  const push = (from, to, strength) => {
    const [x, y] = [points[to].x - points[from].x, points[to].y - points[from].y];
    const force = strength(Math.hypot(x, y) || 0.01);
    moves[to].x += x * force;
    moves[to].y += y * force;
  };
  for (const one of points.keys()) {
    for (const other of points.keys()) push(one, other, (gap) => 1 / gap ** 2 + 0.5 / gap ** 4);
  }
  for (const [one, other] of edges) {
    push(one, other, (gap) => -0.4 * gap);
    push(other, one, (gap) => -0.4 * gap);
  }
  moves.forEach(({ x, y }, n) => {
    const share = Math.min(1, longestStep / (Math.hypot(x, y) || 1));
    points[n].x += x * share;
    points[n].y += y * share;
  });
}

function fitted(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (high - low > 0.01 ? (value - low) / (high - low) : 0.5));
}
