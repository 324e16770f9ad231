import { markup, type Content } from './markup';
import { STYLE } from './style';

/** One file with no script and no outside request. The policy in its head would block both. */
export function pageOf(title: string, body: Content): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${STYLE}</style></head><body>
${body}
</body></html>
`.source;
}

export function section(title: string, content: Content): Content {
  return content && markup`<section><h2>${title}</h2>\n${content}</section>`;
}
