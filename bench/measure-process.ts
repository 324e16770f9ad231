import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { CLI_BUNDLE } from '../scripts/bundles';
import { offlineEnvironment } from '../test/support/offline';
import type { Figure } from './figure';

export const BIN = join(__dirname, '..', 'dist', 'cli', 'feature-ttl.js');
const ROUNDS = 3;

export interface Measurement {
  readonly megabytes: number;
  readonly seconds: number;
  readonly stdout: string;
}

/** Runs a Node.js program in an empty folder, with `answer` in place of AWS. */
export async function measureProcess(
  args: readonly string[],
  answer: (request: IncomingMessage) => Promise<string>,
): Promise<Measurement> {
  const server = createServer((request, response) => void answer(request).then((body) => response.end(body)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cwd = mkdtempSync(join(tmpdir(), 'bench-'));
  try {
    const PEAK_FILE = join(cwd, 'peak');
    const env = { ...offlineEnvironment(`http://127.0.0.1:${(server.address() as AddressInfo).port}`), PEAK_FILE };
    const probed = ['--require', join(__dirname, 'memory-probe.cjs'), ...args];
    const start = performance.now();
    // A count that finds old data exits with 2.
    const { stdout } = await promisify(execFile)(process.execPath, probed, { cwd, env }).catch(
      (error: Error & { code: number; stdout: string }) => (error.code === 2 ? error : Promise.reject(error)),
    );
    const seconds = (performance.now() - start) / 1_000;
    return { megabytes: Number(readFileSync(PEAK_FILE, 'utf8')) / 1e6, seconds, stdout };
  } finally {
    server.close().closeAllConnections();
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Bundles a program of this folder as the command is bundled, so that both take about as long to start. */
export function bundle(name: string): string {
  const outfile = join(__dirname, '..', 'build', 'bench', `${name}.cjs`);
  buildSync({ ...CLI_BUNDLE, entryPoints: [join(__dirname, name)], outfile });
  return outfile;
}

/** A command's time over that of the SDK calls that it needs. The two take turns, and each counts with its median. */
export async function overBareCalls(
  what: string,
  command: () => Promise<Measurement>,
  bareCalls: () => Promise<Measurement>,
): Promise<Figure> {
  const times: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    times[0].push((await command()).seconds);
    times[1].push((await bareCalls()).seconds);
  }
  const [ours = NaN, bare = NaN] = times.map((all) => all.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
  const name = `${what}: ${ours.toFixed(1)} s over the bare calls' ${bare.toFixed(1)} s`;
  return { name, value: ours / bare, unit: 'times', atMost: 1.2 };
}
