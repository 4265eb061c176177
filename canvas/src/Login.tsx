import { useActionState, useEffect } from "react";
import { logIn, logInByCertificate } from "./api/client";
import { messageOf } from "./state/screen";
import { Button } from "./ui/Button";

const attempt = (_: string, form: FormData) =>
  logIn(String(form.get("username")), String(form.get("password"))).then(() => "", messageOf);

const focus = (input: HTMLInputElement | null) => input?.focus();

export function Login() {
  const [refusal, submit] = useActionState(attempt, "");
  useEffect(() => {
    // Without a certificate this is refused, and the form is the way in.
    if (location.protocol === "https:") logInByCertificate().catch(() => {});
  }, []);
  return (
    <form className="login" action={submit}>
      <h1>
        <img src="icon.svg" alt="" /> Headrace
      </h1>
      <label className="field">
        <span>User</span>
        <input name="username" defaultValue="admin" autoComplete="username" required />
      </label>
      <label className="field">
        <span>Password</span>
        <input ref={focus} name="password" type="password" autoComplete="current-password" required />
      </label>
      {refusal && (
        <p className="message bad" role="alert">
          {refusal}
        </p>
      )}
      <Button type="submit" className="primary">
        Log in
      </Button>
      <small>The server printed its password when it first started, unless HEADRACE_PASSWORD gave it one.</small>
    </form>
  );
}
