// Preloaded with --require: the wall clock is off by CLOCK_SHIFT_MS until SIGUSR2 puts it right.
const trueNow = Date.now;
Date.now = () => trueNow() + Number(process.env.CLOCK_SHIFT_MS);
process.on('SIGUSR2', () => (Date.now = trueNow));
