// Preloaded into a Tocsin process. Brokers tell every client the same addresses, so this is the
// only place where one process alone can be sent through a proxy.
const net = require('node:net');

/** @type {Record<number, number | undefined>} */
const proxyPorts = JSON.parse(process.env.CHAOS_PROXY_PORTS ?? '{}');
const { connect } = net;

/** @param {any[]} parameters */
function connectThroughProxy(...parameters) {
  const [options, ...rest] = parameters;
  const port = proxyPorts[options?.port];
  return connect(port === undefined ? options : { ...options, port }, ...rest);
}

net.connect = connectThroughProxy;
