/** A value that the test expects to be there. Without it the test fails here, and not on a comparison of nothings. */
export function present<Value>(value: Value | null | undefined): Value {
  if (value === null || value === undefined) throw new Error(`A value was expected, but it is ${value}.`)
  return value
}
