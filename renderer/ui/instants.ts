/** The local time, with the date where that is not today's. */
export function formatInstant(at: number, now = Date.now()): string {
  const [date, today] = [new Date(at), new Date(now)]
  return date.toLocaleString('en-US', {
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    ...(date.toDateString() !== today.toDateString() && { month: 'short', day: 'numeric' }),
    ...(date.getFullYear() !== today.getFullYear() && { year: 'numeric' }),
  })
}
