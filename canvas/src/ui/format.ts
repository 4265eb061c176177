const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const UNITS = ["B", "KB", "MB", "GB", "TB"];

export const count = (value = 0) => whole.format(value);

export const counted = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (share = 0) => `${Math.round(share * 100)}%`;

export const rate = (value = 0) => `${value > 0 && value < 10 ? value.toFixed(1) : short.format(Math.round(value))}/s`;

export function bytes(value = 0): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), UNITS.length - 1);
  const scaled = value / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${UNITS[power]}`;
}

export function duration(millis: number): string {
  const seconds = Math.round(millis / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${count(seconds / 3600)} h`;
}

export const time = (iso: string) => new Date(iso).toLocaleTimeString([], { hour12: false });

/** NiFi's `ROUND_ROBIN` as `Round robin`. */
export const inWords = (constant: string) => constant.charAt(0) + constant.slice(1).toLowerCase().replaceAll("_", " ");
