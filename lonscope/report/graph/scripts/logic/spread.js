// Moves nodes sideways, never up or down, until those of one row no longer cover each other.

export function spread(places, left, right) {
  const rows = [];
  for (const place of [...places].sort((a, b) => a.y - b.y)) {
    const row = rows.at(-1);
    if (row && place.y - row[0].y < 1.5 * place.node.radius) row.push(place);
    else rows.push([place]);
  }
  for (const row of rows) spreadRow(row.sort((a, b) => a.x - b.x), left, right);
}

// Neighbours that collide join a block, which stands where it moves its members the least.
// A row too full for the screen is squeezed evenly, and comes apart on zooming in.
function spreadRow(row, left, right) {
  const room = ({ node }) => 2.4 * node.radius + 2 * (node.halfWidth - node.radius) + 1;
  const squeeze = Math.min(1, (right - left) / row.reduce((sum, place) => sum + room(place), 0));
  const startOf = ({ pull, count, width }) => Math.max(left, Math.min(pull / count, right - width));
  const blocks = [];
  for (const place of row) {
    const width = room(place) * squeeze;
    let block = { pull: place.x - width / 2, count: 1, width };
    while (blocks.length && startOf(blocks.at(-1)) + blocks.at(-1).width > startOf(block)) {
      const before = blocks.pop();
      block = {
        pull: before.pull + block.pull - block.count * before.width,
        count: before.count + block.count,
        width: before.width + block.width,
      };
    }
    blocks.push(block);
  }
  let next = 0;
  for (const block of blocks) {
    let edge = startOf(block);
    for (const place of row.slice(next, (next += block.count))) {
      place.x = edge + (room(place) * squeeze) / 2;
      edge += room(place) * squeeze;
    }
  }
}
