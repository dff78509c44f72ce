export function quantile(values: number[], share: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ??
    Number.NaN
  )
}

/** Repeated figures, by what was measured and on what. */
export class Samples {
  readonly all: Record<string, Record<string, number[]>> = {}

  add(measure: string, subject: string, value: number): void {
    const bySubject = this.all[measure] ?? {}
    this.all[measure] = { ...bySubject, [subject]: [...(bySubject[subject] ?? []), value] }
  }

  median(measure: string, subject: string): number {
    return quantile(this.all[measure]?.[subject] ?? [], 0.5)
  }
}
