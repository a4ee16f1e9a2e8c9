// Requests to the server. docs/web-api.md describes them.

const GIVE_UP_MS = 10000;

/** The server has answered with an error. Any other failure means that it did not answer. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Makes a request, and returns what `read(response)` gives. `aborter` can cancel it. */
export async function request(path, read, options = {}, aborter = new AbortController()) {
  const timer = setTimeout(() => aborter.abort(), GIVE_UP_MS);
  try {
    const response = await fetch(path, {
      cache: "no-store",
      referrerPolicy: "same-origin",
      signal: aborter.signal,
      ...options,
    });
    if (response.ok) return await read(response);
    const body = await response.json().catch(() => ({ error: response.statusText }));
    throw new Refusal(response.status, body.error);
  } finally {
    clearTimeout(timer);
  }
}

export const readJson = (response) => response.json();

/** Splits the body of /api/frame, and decodes its pictures if it has any. */
export async function readFrame(response) {
  const LENGTH_BYTES = 4;
  const body = await response.arrayBuffer();
  let offset = LENGTH_BYTES;
  const take = (count) => new Uint8Array(body, (offset += count) - count, count);
  const frame = JSON.parse(new TextDecoder().decode(take(new DataView(body).getUint32(0))));
  const decode = (count) => (count > 0 ? createImageBitmap(new Blob([take(count)], { type: "image/jpeg" })) : null);
  if (frame.picture) {
    [frame.bitmap, frame.spectrum] =
      await Promise.all([decode(frame.picture.bytes), decode(frame.picture.spectrum_bytes)]);
  }
  return frame;
}
