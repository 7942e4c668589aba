// Lays out a small graph. Nothing is random, so the same graph always looks the same.

const ROUNDS = 300;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GRAVITY = 0.012;
const SPRING = 0.12;

/**
 * A point in a frame of `width` by `height` for each of `count` nodes. `edges` are pairs of
 * their indexes.
 */
export function layOut(count, edges, { width, height }) {
  // Nodes spread over a disc of radius 1. Stretched to the frame, it leaves room for labels.
  const spacing = Math.min(2.1 / Math.sqrt(count), 0.8);
  const points = Array.from({ length: count }, (_, n) => ({
    x: Math.sqrt(n / count) * Math.cos(n * GOLDEN_ANGLE),
    y: Math.sqrt(n / count) * Math.sin(n * GOLDEN_ANGLE),
  }));
  const degree = (n) => edges.filter((ends) => ends.includes(n)).length;
  // Loose ends drift outwards, or they would seem to lie on the links of others.
  const drifts = points.map((_, n) => (edges.length && degree(n) < 2 ? GRAVITY : -GRAVITY));
  // A hub's neighbours need longer links, to fit around it.
  const springs = edges.map((ends) => ({
    ends: ends.map((n) => points[n]),
    length: (spacing * Math.sqrt(Math.max(...ends.map(degree)))) / 2,
  }));
  for (let round = 0; round < ROUNDS; round++) {
    const heat = 1 - round / ROUNDS;
    for (const { ends, length } of springs) space(...ends, (gap) => (length - gap) * SPRING * heat);
    points.forEach((one, n) => {
      for (const other of points.slice(n + 1)) {
        space(one, other, (gap) => Math.max(spacing - gap, 0) / 4);
      }
      one.x = clamped(one.x * (1 + drifts[n] * heat));
      one.y = clamped(one.y * (1 + drifts[n] * heat));
    });
  }
  return points.map(({ x, y }) => ({ x: ((x + 1) * width) / 2, y: ((y + 1) * height) / 2 }));
}

const clamped = (value) => Math.min(Math.max(value, -1), 1);

/** Moves two points apart, each by what `push` gives for the gap between them. */
function space(one, other, push) {
  const [x, y] = [other.x - one.x, other.y - one.y];
  const gap = Math.hypot(x, y) || 1;
  const share = push(gap) / gap;
  one.x -= x * share;
  one.y -= y * share;
  other.x += x * share;
  other.y += y * share;
}
