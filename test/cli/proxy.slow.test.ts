import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

let servers: Server[];
let tunnels: string[];
let proxyStatus: number;
let certificate: string;
let sagemaker: string;
let sts: string;
let HTTPS_PROXY: string;

async function listen(server: Server): Promise<string> {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function forward(socket: Socket, port: string): void {
  const target = connect(Number(port), '127.0.0.1');
  socket
    .on('error', () => target.destroy())
    .pipe(target.on('error', () => socket.destroy()))
    .pipe(socket);
}

// The world's services behind TLS with a private certificate, and a proxy that can tunnel to them.
beforeEach(async () => {
  [servers, tunnels, proxyStatus, certificate] = [[], [], 200, join(world.folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem';
  // In a tunnel to an IP address, Node.js checks the certificate against the name localhost.
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost';
  execFileSync('openssl', `${request} ${subject}`.split(' '), { cwd: world.folder, stdio: 'ignore' });
  const keys = { cert: readFileSync(certificate), key: readFileSync(join(world.folder, 'key.pem')) };
  const behindTls = (url: string) => listen(createTlsServer(keys, (socket) => forward(socket, new URL(url).port)));
  [sagemaker, sts] = [await behindTls(world.endpoint.sagemakerUrl), await behindTls(world.endpoint.url)];
  const proxy = createServer().on('connect', ({ url }, socket: Socket) => {
    tunnels.push(url!);
    if (proxyStatus !== 200) return void socket.end(`HTTP/1.1 ${proxyStatus} No\r\nContent-Length: 0\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    forward(socket, url!.split(':')[1]);
  });
  HTTPS_PROXY = `http://${await listen(proxy)}`;
});
afterEach(() => servers.forEach((server) => server.close()));

function status(environment: NodeJS.ProcessEnv, ...args: string[]) {
  const endpoints = { AWS_ENDPOINT_URL_SAGEMAKER: `https://${sagemaker}`, AWS_ENDPOINT_URL_STS: `https://${sts}` };
  const noOtherBundle = { REQUESTS_CA_BUNDLE: undefined, AWS_MAX_ATTEMPTS: '1' };
  return world.spawn(['status', ...args], { ...endpoints, ...noOtherBundle, ...environment });
}

test.each(['AWS_CA_BUNDLE', 'REQUESTS_CA_BUNDLE'])('%s is trusted', async (variable) => {
  expect(await status({ [variable]: certificate })).toMatchObject({ code: 0, stderr: '' });
});

test('an unknown certificate is refused, with the fix', async () => {
  expect(await status({ HTTPS_PROXY })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/AWS_CA_BUNDLE.*self.signed/),
  });
});

test.each(['HTTPS_PROXY', 'https_proxy'])('%s is used, and its connection is reused', async (variable) => {
  await world.createGroup('sessions');
  expect(await status({ [variable]: HTTPS_PROXY, AWS_CA_BUNDLE: certificate })).toMatchObject({ code: 0, stderr: '' });
  expect(world.calls.length).toBeGreaterThan(2);
  expect(tunnels).toEqual([sagemaker]);
});

test('the proxy and the CA bundle in cdk.json are used', async () => {
  writeFileSync(join(world.folder, 'cdk.json'), JSON.stringify({ proxy: HTTPS_PROXY, caBundlePath: 'cert.pem' }));
  expect(await status({})).toMatchObject({ code: 0, stderr: '' });
  expect(tunnels).toEqual([sagemaker]);
});

test('NO_PROXY bypasses the proxy', async () => {
  expect(await status({ HTTPS_PROXY, NO_PROXY: '127.0.0.1', AWS_CA_BUNDLE: certificate })).toMatchObject({ code: 0 });
  expect(tunnels).toEqual([]);
});

test("a profile's role is assumed through the proxy, with the profile's ca_bundle", async () => {
  const AWS_CONFIG_FILE = join(world.folder, 'config');
  writeFileSync(
    AWS_CONFIG_FILE,
    `[profile admin]\ncredential_source = Environment\nrole_arn = arn:aws:iam::123456789012:role/A\nca_bundle = ${certificate}\n`,
  );
  expect(await status({ HTTPS_PROXY, AWS_CONFIG_FILE }, '--profile', 'admin')).toMatchObject({ code: 0, stderr: '' });
  expect(tunnels).toEqual([sts, sagemaker]);
});

test('a proxy that wants a password is named as the cause', async () => {
  proxyStatus = 407;
  expect(await status({ HTTPS_PROXY })).toMatchObject({ code: 1, stderr: expect.stringMatching(/proxy refused/) });
});
