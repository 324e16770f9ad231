// Samples the memory of the process that loads it, because the kernel's figure includes the process that started it.
const { writeFileSync } = require('node:fs');
const { setInterval } = require('node:timers');

let peak = 0;
const peakBytes = () => (peak = Math.max(peak, process.memoryUsage.rss()));
setInterval(peakBytes, 10).unref();
if (process.env.PEAK_FILE) process.on('exit', () => writeFileSync(process.env.PEAK_FILE, String(peakBytes())));

module.exports = { peakBytes };
