// npm runs this when it installs from a git URL or packs, and after an install in the checkout.
const { join } = require('node:path');
const { isLocked } = require('./checkout-lock');
const { isInstalled } = require('./freshness');

const root = join(__dirname, '..');
// Either `make-ready` is what installs, and builds next, or the tools to build with were left out.
const isInstalling = ['ci', 'install'].includes(process.env.npm_command ?? '');
if (!(isInstalling && (isLocked(root) || !isInstalled(root)))) require('./make-ready');
