import { html, repeat } from "./dom.js";
import { get } from "./service.js";

const mp4 = 'video/mp4; codecs="avc1.42E01E"';

/**
 * Shows a stream as stills, one after another.
 * @param {string} stream
 * @param {number} pause in milliseconds
 * @param {AbortSignal} signal
 * @returns {HTMLImageElement}
 */
export function playStills(stream, pause, signal) {
  const image = html("img", { alt: "" });
  let inSight = true;
  new IntersectionObserver((entries) => {
    inSight = entries.some((entry) => entry.isIntersecting);
  }).observe(image);
  repeat(pause, signal, async () => {
    if (inSight) {
      const still = await (await get(`streams/${stream}/snapshot.jpg`, { signal })).blob();
      const url = URL.createObjectURL(still);
      image.src = url;
      await image.decode().finally(() => URL.revokeObjectURL(url));
    }
  });
  return image;
}

/**
 * @param {EventTarget} target
 * @param {string} name
 * @returns {Promise<unknown>}
 */
function next(target, name) {
  return new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));
}

/**
 * A player left to itself falls further behind with every stall.
 * @param {HTMLVideoElement} video
 * @param {SourceBuffer} buffer
 */
async function stayLive(video, buffer) {
  if (buffer.buffered.length === 0) {
    return;
  }
  const end = buffer.buffered.end(buffer.buffered.length - 1);
  const lag = end - video.currentTime;
  if (lag > 1.5) {
    video.currentTime = end - 0.1;
  }
  video.playbackRate = lag > 0.25 ? 1.25 : 1;
  if (video.currentTime - buffer.buffered.start(0) > 20) {
    buffer.remove(0, video.currentTime - 10);
    await next(buffer, "updateend");
  }
}

/**
 * Plays until the response ends or the page goes out of sight.
 * @param {HTMLVideoElement} video
 * @param {string} stream
 * @param {AbortSignal} signal
 */
async function playOnce(video, stream, signal) {
  const reader = (await get(`streams/${stream}/stream.mp4`, { signal })).body?.getReader();
  const source = new MediaSource();
  const url = URL.createObjectURL(source);
  video.src = url;
  try {
    await next(source, "sourceopen");
    const buffer = source.addSourceBuffer(mp4);
    for (let part = await reader?.read(); part?.value && !document.hidden; part = await reader?.read()) {
      buffer.appendBuffer(part.value);
      await next(buffer, "updateend");
      await stayLive(video, buffer);
    }
  } finally {
    URL.revokeObjectURL(url);
    await reader?.cancel();
  }
}

/**
 * Shows a stream as H.264, or as stills in a browser that cannot be fed that.
 * @param {string} stream
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function play(stream, signal) {
  if (!window.MediaSource?.isTypeSupported(mp4)) {
    return playStills(stream, 20, signal);
  }
  const video = html("video", { autoplay: true, playsinline: true, "aria-label": `The picture of ${stream}` });
  video.muted = true;
  repeat(300, signal, () => playOnce(video, stream, signal));
  return video;
}
