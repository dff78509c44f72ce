/** Carries one server into a sandbox that has no network, through a Unix socket. */
import { connect, createServer, type NetConnectOpts, type Server } from 'node:net'
import { pipeline } from 'node:stream'

export function relayTo(target: NetConnectOpts): Server {
  return createServer((client) => pipeline(client, connect(target), client, () => client.destroy()))
}

// Inside the sandbox, the agent's own Node preloads this file.
const { RELAY_SOCKET, RELAY_PORT } = process.env
if (RELAY_SOCKET) relayTo({ path: RELAY_SOCKET }).listen(Number(RELAY_PORT), '127.0.0.1').unref()
