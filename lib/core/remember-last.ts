/** Makes a pure function cheap to call many times in a row with one argument. */
export function rememberLast<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  let last: { readonly key: Key; readonly value: Value } | undefined;
  return (key) => (last && last.key === key ? last : (last = { key, value: compute(key) })).value;
}
