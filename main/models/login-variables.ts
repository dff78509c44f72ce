import { type Environment, missedLoginEnvironment } from '../workspace/commands/environment.ts'

/** Those that say where models are, and how the hub is reached. */
const WANTED =
  /^(HF_(TOKEN|ENDPOINT|HOME|HUB_CACHE)|OLLAMA_MODELS|LLAMA_CACHE|(HTTPS?|NO)_PROXY|(https?|no)_proxy)$/

/** A dock starts the app without the user's login shell. What the app was started with wins. True if any was taken. */
export async function adoptLoginVariables(
  login: Promise<Environment> = missedLoginEnvironment(),
  own: Environment = process.env,
): Promise<boolean> {
  const missing = Object.entries(await login).filter(
    ([name, value]) =>
      WANTED.test(name) && value && (own[name.toUpperCase()] ?? own[name.toLowerCase()]) === undefined,
  )
  Object.assign(own, Object.fromEntries(missing))
  return missing.length > 0
}
