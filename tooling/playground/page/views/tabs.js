// The result's tabs, with the keys of the ARIA tabs pattern.

import { getElement } from '../dom.js';

const getTabs = () => [...getElement('tabs').querySelectorAll('button')];

/** @param {HTMLElement} selectedTab */
export function selectTab(selectedTab) {
  for (const tab of getTabs()) {
    const isSelected = tab === selectedTab;
    tab.ariaSelected = String(isSelected);
    tab.tabIndex = isSelected ? 0 : -1;
    getElement(tab.getAttribute('aria-controls') ?? '').hidden = !isSelected;
  }
}

export function initializeTabs() {
  const tabs = getTabs();
  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener('click', () => selectTab(tab));
    tab.addEventListener('keydown', (event) => {
      const nextIndex = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      const nextTab = nextIndex === undefined || event.altKey ? undefined : tabs.at(nextIndex);
      if (nextTab === undefined) return;
      event.preventDefault();
      selectTab(nextTab);
      nextTab.focus();
    });
  }
}
