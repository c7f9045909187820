// Moving among points on the screen with the arrow keys.

/** @typedef {[number, number]} Point Rightwards and downwards. */

/**
 * The nearest of `points` that lies in a direction from point `from`; `from` if there is none.
 * @param {Point[]} points
 * @param {number} from
 * @param {Point} direction
 */
export function nearestTowards(points, from, [right, down]) {
  let [nearest, least] = [from, Infinity];
  for (const [index, [x, y]] of points.entries()) {
    const [dx, dy] = [x - points[from][0], y - points[from][1]];
    const ahead = dx * right + dy * down;
    const cost = ahead + 3 * Math.abs(dx * down - dy * right);
    if (ahead > 0 && cost < least) [nearest, least] = [index, cost];
  }
  return nearest;
}
