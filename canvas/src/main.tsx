import "@xyflow/react/dist/base.css";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/graph.css";
import "./styles/panels.css";
import { createRoot } from "react-dom/client";
import { token } from "./api/client";
import { Login } from "./Login";
import { useWhole } from "./state/store";
import { Workspace } from "./Workspace";

function Page() {
  return useWhole(token) === null ? <Login /> : <Workspace />;
}

document.documentElement.style.colorScheme = localStorage.getItem("headrace.theme") ?? "";
createRoot(document.body.appendChild(Object.assign(document.createElement("div"), { id: "page" }))).render(<Page />);
