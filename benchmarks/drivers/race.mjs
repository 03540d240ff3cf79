// Times work in Node.js by the CPU that it takes.

const BATCH_SECONDS = 0.02;
const ALLOWANCE_SECONDS = 3;

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** The seconds of one run in the best batch, and its answer. */
export async function race(work) {
  const end = cpuSeconds() + ALLOWANCE_SECONDS;
  let best = Infinity;
  let answer;
  while (cpuSeconds() < end) {
    const runs = Math.max(1, Math.floor(BATCH_SECONDS / best));
    const start = cpuSeconds();
    for (let run = 0; run < runs; run++) answer = await work();
    best = Math.min(best, (cpuSeconds() - start) / runs);
  }
  return [best, answer];
}
