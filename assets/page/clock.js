// Tells the time left of a wait, from the pace of its step since the page first saw it.
window.pcascope ??= {};

pcascope.clock = () => {
  const TIMED_AFTER = 2; // seconds
  let timing = {};

  function duration(seconds) {
    if (seconds < 10) return `${Math.ceil(seconds)} s`;
    if (seconds < 90) return `${5 * Math.round(seconds / 5)} s`;
    return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
  }

  // A step that cannot tell how far it is shows the time so far.
  function timeLeft({ doing, fraction }) {
    const now = performance.now() / 1000;
    if (timing.doing !== doing || fraction < timing.fraction) timing = { doing, fraction, since: now };
    if (timing.fraction === null && fraction !== null) timing = { doing, fraction, since: now };
    const [elapsed, done] = [now - timing.since, fraction - timing.fraction];
    if (elapsed < TIMED_AFTER) return "";
    return done > 0 ? `About ${duration((elapsed * (1 - fraction)) / done)} left` : `${duration(elapsed)} so far`;
  }

  return { timeLeft, reset: () => (timing = {}) };
};
