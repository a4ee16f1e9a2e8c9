// Follows the frames, and says so as soon as what is on show may be out of date.

import { Refusal, readFrame, request } from "./server.js";

// The server answers at least twice a second.
const MOST_SILENCE_MS = 1500;
const WATCH_PERIOD_MS = 200;
const RETRY_MS = 500;

const SILENT = { title: "Connection lost", text: "rangeline does not answer in time. The page goes on trying." };
const ASLEEP = { title: "Reconnecting…", text: "The page was in the background." };

function problemOf(error) {
  if (!(error instanceof Refusal)) {
    return { title: "Connection lost", text: "rangeline has stopped, or cannot be reached. The page goes on trying." };
  }
  if (error.status === 401) {
    return {
      title: "Token not accepted",
      text: "rangeline draws a new token at each start. Open the address that it printed last.",
    };
  }
  return { title: "No frames", text: `rangeline answers: ${error.message}` };
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const nextEvent = (type) => new Promise((resolve) => document.addEventListener(type, resolve, { once: true }));

/**
 * Asks for one frame after another, for ever. `wanted(share)` gives the request's parameters, for a
 * picture with that share of the screen's resolution.
 * `onFrame(frame)` gets each frame that has come in time, and the next is asked for once it is done.
 * `onLoss(problem)` is called when there are no such frames.
 */
export async function followFrames(wanted, onFrame, onLoss) {
  let after = null;
  let aborter = new AbortController();
  // This is the wall clock, because the other clocks stand still while a device sleeps.
  let answeredAt = null;
  const isLate = (since) => Math.abs(Date.now() - since) > MOST_SILENCE_MS;
  const lose = (problem) => {
    answeredAt = null;
    onLoss(problem);
  };

  setInterval(() => answeredAt !== null && isLate(answeredAt) && lose(SILENT), WATCH_PERIOD_MS);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    aborter.abort();
    lose(ASLEEP);
  });

  let share = 1; // A slow network gets smaller pictures.
  for (;;) {
    while (document.hidden) await nextEvent("visibilitychange");
    aborter = new AbortController();
    const askedAt = Date.now();
    const query = new URLSearchParams({ ...wanted(share), ...(after === null ? {} : { after }) });
    let frame = null;
    try {
      frame = await request(`api/frame?${query}`, readFrame, {}, aborter);
    } catch (error) {
      after = null;
      if (document.hidden) continue;
      lose(problemOf(error));
      await pause(RETRY_MS);
      continue;
    }
    if (document.hidden || isLate(askedAt)) {
      after = null;
      share = Math.max(share / 2, 1 / 4);
      lose(document.hidden ? ASLEEP : SILENT);
      continue;
    }
    if (Date.now() - askedAt < MOST_SILENCE_MS / 8) share = Math.min(share * 1.05, 1);
    after = frame.number;
    answeredAt = Date.now();
    onFrame(frame);
    await Promise.race([new Promise(requestAnimationFrame), pause(WATCH_PERIOD_MS)]);
  }
}
