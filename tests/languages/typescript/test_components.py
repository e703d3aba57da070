"""The scripts and templates of Vue and Svelte components."""

import pytest
from support import write_project
from support.graph import check, export

SHOP = """
--- shop.ts
export class Item { name = ""; price() { return 1; } }
export function label(cents: number) { return ""; }
export function load(): Promise<Item> {}
"""


def edges(root, path, kinds=("calls", "references", "reads", "writes")):
    """A template has no comments that could hold marks."""
    rows = [row for row in export(root) if row["kind"] in kinds and row["path"] == path]
    return {f"{row['line']} {row['kind']} {row['target']['name']}" for row in rows}


VUE = """\
<template>
  <!-- {{ label(0) }} -->
  <li v-for="(item, at) in items" :class="{ dear: item.price() > 1 }" title="label(1)">
    {{ label(at) }} é <input :value="chosen.name"><br>
  </li>
  <p v-pre>{{ label(2) }}</p> {{ item.price() }}
  <price-tag :amount="count" @click="save" v-on:key="count++; save()" #default="{ label }">{{ label() }}</price-tag>
  <template v-if="first">{{ first.price() }}</template>
</template>
<script setup lang="ts" generic="T extends Map<string, number>">
import { ref } from "vue";
import { Item, label } from "./shop";
import PriceTag from "./price-tag.vue";
defineProps<{ first: Item }>();
const items = ref<Item[]>([]), chosen = ref(new Item());
let count = 0;
function save() { label(1); }
</script>
<style>p { content: "{{ label(3) }}" }</style>
"""


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_vue_with_script_setup(tmp_path, save):
    write_project(
        tmp_path,
        SHOP + '--- price-tag.vue\n<script setup lang="ts">interface P { amount: 1 }\ndefineProps<P>()</script>\n',
    )
    (tmp_path / "Basket.vue").write_bytes(save(VUE))
    assert edges(tmp_path, "Basket.vue") == {
        *("3 reads items", "3 calls Item.price", "4 calls label", "4 reads chosen", "4 reads Item.name"),
        *("7 calls PriceTag", "7 writes P.amount", "7 reads count", "7 references save", "7 writes count"),
        *("7 calls save", "8 calls Item.price", "15 calls Item", "17 calls label"),
    }


def test_vue_with_options(tmp_path):
    check(
        tmp_path,
        """
        --- Form.vue
        <script>
        export default {
          computed: { total() {} },
          methods: {
            send() { this.clear(); }, // @calls clear
            clear() {},
          },
        };
        </script>
        <template><a @click="send(total)" /> <!-- @calls send @references total
        --></template>
        --- main.js
        import Form from "./Form"; // @imports Form.vue @imports_name Form
        mount(Form); // @references Form
        """,
    )


def test_svelte(tmp_path):
    write_project(
        tmp_path,
        SHOP
        + """\
--- Row.svelte
<script lang="ts">interface P { item: 1 } let { item }: P = $props();</script>
--- List.svelte
<script lang="ts">
  import { Item, label, load } from "./shop";
  import Row from "./Row.svelte";
  let items = $state<Item[]>([]);
  function tip() {}
</script>
{#each items as item, at (item.name)}
  {@const same = item}
  <Row item={same.price()} title="a > {label(at) + "}"}" use:tip onclick={() => { tip(); }} />
{:else}
  {item.price()}
{/each}
{#await load() then found}{found.price()}{/await}
{#snippet cell(label, item: Item)}{label()} {item.price()}{/snippet}
{#if label(1) < 2}don't{:else if tip()}{@html label(2)}{/if}
<style>p { color: label(1) }</style>
""",
    )
    assert edges(tmp_path, "List.svelte") == {
        *("7 reads items", "7 reads Item.name", "9 calls Row", "9 writes P.item", "9 calls Item.price"),
        *("9 calls label", "9 references tip", "9 calls tip", "13 calls load", "13 calls Item.price"),
        *("14 calls Item.price", "15 calls label", "15 calls tip"),
    }
