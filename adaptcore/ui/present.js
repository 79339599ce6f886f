// Presentation mode: large type, and nothing but the main controls and the charts. Escape ends it.

export default function ({ parentElement: root }) {
  const page = document.documentElement.classList;
  const button = root.querySelector("button") ?? root.appendChild(document.createElement("button"));
  const present = (on) => {
    page.toggle("ac-presenting", on);
    Object.assign(button, { className: "ac-present", textContent: on ? "Leave" : "Present" });
    dispatchEvent(new Event("ac-restyle"));
  };
  const escape = ({ key }) => key === "Escape" && present(false);
  button.onclick = () => present(!page.contains("ac-presenting"));
  present(page.contains("ac-presenting"));
  addEventListener("keydown", escape);
  return () =>
    setTimeout(() => {
      removeEventListener("keydown", escape);
      if (!document.querySelector(".ac-present")) page.remove("ac-presenting");
    });
}
