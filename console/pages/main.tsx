import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries.js";
import { keepToken } from "./api/token.js";
import { App } from "./app.js";
import { Announcer } from "./components/announcer.js";
import { Toasts } from "./components/toasts.js";
import { applySavedTheme } from "./shell/theme.js";

keepToken();
applySavedTheme();
createRoot(document.getElementById("console") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
      <Toasts />
      <Announcer />
    </QueryClientProvider>
  </StrictMode>,
);
