// Reads what packing.py wrote.

async function unpack(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  let offset = 4;
  const take = (length) => new Uint8Array(buffer, (offset += length) - length, length);
  const text = new TextDecoder().decode(take(new DataView(buffer).getUint32(0, true)));
  const header = JSON.parse(text);
  const rows = header.tracks.reduce((sum, track) => sum + track.samples, 0);

  function planes(Type, perRow) {
    const width = (perRow * Type.BYTES_PER_ELEMENT) / 4;
    const words = new Uint32Array(rows * width);
    for (let lane = 0; lane < width; lane++) {
      const [a, b, c, d] = [take(rows), take(rows), take(rows), take(rows)];
      for (let row = 0, word = 0; row < rows; row++) {
        word = (word + (a[row] | (b[row] << 8) | (c[row] << 16) | (d[row] << 24))) | 0;
        words[row * width + lane] = word;
      }
    }
    return new Type(words.buffer);
  }

  const [time, position] = [planes(Float64Array, 1), planes(Float32Array, 3)];
  const [facing, heading] = [planes(Float32Array, 1), planes(Float32Array, 1)];
  const [alive, cut, keys] = [take(rows), take(rows), take(rows)];
  let end = 0;
  const tracks = header.tracks.map(({ player, team, bot, samples, hasHeading, hasKeys }) => {
    end += samples;
    const part = (column, width = 1) => column.subarray((end - samples) * width, end * width);
    return {
      player,
      team,
      bot,
      time: part(time),
      position: part(position, 3),
      facing: part(facing),
      heading: hasHeading ? part(heading) : null,
      alive: part(alive),
      cut: part(cut),
      keys: hasKeys ? part(keys) : null,
    };
  });
  const events = header.events.map(([time, kind, actor, victim, text, actorAt, victimAt]) => ({
    time,
    kind,
    actor,
    victim,
    text,
    actorAt,
    victimAt,
  }));
  const shells = header.shells.map(([owner, time, end, origin, impact]) => ({
    owner,
    time,
    end,
    origin,
    impact,
  }));
  return { ...header, tracks, events, shells };
}
