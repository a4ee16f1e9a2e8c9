// Sends the user's actions one at a time and in order, and keeps the set-up in step with them.

import { Refusal, readJson, request } from "./server.js";

/** `onSetup(setup)` gets each new set-up, and `onFailure(text)` says why an action had no effect. */
export function createActions(onSetup, onFailure) {
  const queue = [];
  let working = false;
  let setupIsOld = false;

  async function send({ action, resolve }) {
    try {
      const headers = { "Content-Type": "application/json" };
      await request("api/action", readJson, { method: "POST", headers, body: JSON.stringify(action) });
      resolve(true);
    } catch (error) {
      resolve(false);
      if (error instanceof Refusal) return onFailure(error.message);
      // An action must not take effect long after the user asked for it.
      for (const waiting of queue.splice(0)) waiting.resolve(false);
      onFailure("rangeline did not answer, so the last change may not have been made.");
    }
  }

  /** Returns false if the server did not answer. The frames' loop reports that. */
  async function readSetup() {
    setupIsOld = false;
    const setup = await request("api/setup", readJson).catch(() => null);
    // With an action waiting, this set-up would move a slider back for a moment.
    if (setup && queue.length === 0) onSetup(setup);
    if (!setup) setupIsOld = true;
    return setup !== null;
  }

  async function work() {
    if (working) return;
    working = true;
    try {
      do {
        while (queue.length > 0) {
          await send(queue.shift());
          setupIsOld = true;
        }
      } while ((setupIsOld && (await readSetup())) || queue.length > 0);
    } finally {
      working = false;
    }
  }

  let setupNumber = null;
  return {
    /**
     * Sends an action such as `{action: "undo"}`, and resolves to whether it was carried out. Within
     * one drag, a value that has not been sent yet is replaced by the next.
     */
    act(action, drag = action.drag) {
      return new Promise((resolve) => {
        const key = drag ? `${drag} ${action.name}` : null;
        const overtaken = queue.findIndex((waiting) => key !== null && waiting.key === key);
        if (overtaken >= 0) queue.splice(overtaken, 1)[0].resolve(true);
        queue.push({ action, key, resolve });
        work();
      });
    },
    /** Takes a frame's `setup_number`, or null if the set-up is to be read with the next frame. */
    noteSetupNumber(number) {
      setupIsOld = setupIsOld || number !== setupNumber;
      setupNumber = number;
      if (setupIsOld && number !== null) work();
    },
  };
}
