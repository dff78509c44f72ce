/** The key code of every key that an input method takes, the one that ends a composition included. */
const TAKEN = 229

/**
 * While text is composed, Enter, Escape and the arrows choose among the input method's candidates.
 * This is the first listener of the window, so no field, menu or dialog hears those keys.
 */
export function leaveKeysToInputMethod(): void {
  window.addEventListener(
    'keydown',
    (event) => {
      if (event.isComposing || event.keyCode === TAKEN) event.stopImmediatePropagation()
    },
    { capture: true },
  )
}
