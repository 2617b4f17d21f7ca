layouts: [grid, grid, hero_split, hero_center, detail, listing, bento, form, board, article]
art: [plate]
serif: true
brands: [Saffron Yard, Ladle & Leaf, Forkwell, Olivetta]
icons: [salad, carrot, soup, cooking-pot, pizza, sandwich, cake-slice, cherry]
note_icons: [sprout, bike, wheat, recycle]
values: [7, 24]
en:
  nav: [Menu, Locations, Catering, Recipes, Gift cards]
  headlines: [Fresh from the market to your table, Dinner is thirty minutes away, Cooked slowly and served warm]
  lead: A short menu that changes with the season, cooked to order in our open kitchen and delivered across town.
  calls: [Order now, Book a table, Add]
  title: On the menu today
  value: "{money}"
  tags: [Salads, Bowls, From the oven, Desserts]
  stats: [Meals served, Local growers, Arrived on time, Diner rating]
  items:
    Garden salad: Radish, peas and a lemon dressing
    Roast carrot plate: With whipped feta and toasted seeds
    Miso noodle bowl: Mushrooms, greens and a soft egg
    Chickpea curry: Coconut, spinach and steamed rice
    Tomato flatbread: Basil and mozzarella on sourdough
    Baked eggplant: Layered with herbs and aged cheese
    Almond tart: Served warm with vanilla cream
    Cherry pavlova: Crisp meringue and summer fruit
  notes:
    Picked this morning: Our vegetables come from farms within an hour of the kitchen, so the menu follows whatever is ripe.
    Delivered by bicycle: Riders carry one order at a time in insulated bags, and you can follow yours from the oven to the door.
    Allergies taken seriously: Every dish lists its ingredients in full, and gluten-free orders are prepared at a separate counter.
    Bowls that come back: Hand your empty containers to the next rider. We wash them, use them again and credit your account.
es:
  nav: [Carta, Locales, Eventos, Recetas, Regalar]
  headlines: [Del mercado a tu mesa, La cena llega en media hora]
  lead: Una carta corta que cambia con la temporada, hecha al momento en nuestra cocina y repartida por la ciudad.
  calls: [Pedir ahora, Reservar mesa, Añadir]
  title: Hoy en la carta
  value: "{money}"
  tags: [Ensaladas, De cuchara, Del horno, Postres]
  stats: [Platos servidos, Huertas locales, Entregas a tiempo, Valoración]
  items:
    Ensalada de huerta: Rábano, guisantes y aliño de limón
    Zanahorias asadas: Con queso fresco y semillas
    Fideos con miso: Setas, verduras y huevo poché
    Curri de garbanzos: Coco, espinacas y arroz al vapor
    Coca de tomate: Albahaca y queso sobre masa madre
    Berenjena al horno: Con hierbas y queso curado
    Tarta de almendra: Templada, con crema de vainilla
    Merengue de cereza: Crujiente y con fruta de verano
  notes:
    Recogido esta mañana: La verdura viene de huertas cercanas, así que la carta sigue lo que está en su punto.
    Reparto en bicicleta: Llevamos un solo pedido cada vez y puedes seguirlo desde el horno hasta tu puerta.
    Alergias bajo control: Cada plato detalla sus ingredientes y lo que no lleva gluten se prepara aparte.
    Envases que vuelven: Entrégalos en tu próximo pedido. Los lavamos y te devolvemos el depósito.
de:
  nav: [Speisekarte, Standorte, Catering, Rezepte, Gutscheine]
  headlines: [Frisch vom Markt auf den Tisch, In dreißig Minuten wird gegessen]
  lead: Eine kleine Karte im Takt der Jahreszeiten, frisch gekocht in der offenen Küche und in die ganze Stadt geliefert.
  calls: [Jetzt bestellen, Tisch buchen, Wählen]
  title: Heute auf der Karte
  value: "{money}"
  tags: [Salate, Bowls, Aus dem Ofen, Desserts]
  stats: [Servierte Essen, Höfe der Region, Pünktlich da, Gästenote]
  items:
    Gartensalat: Radieschen, Erbsen und Zitrone
    Ofenkarotten: Mit Fetacreme und Kernen
    Miso-Nudeln: Pilze, Gemüse und ein weiches Ei
    Kichererbsencurry: Kokos, Spinat und Duftreis
    Tomatenfladen: Mozzarella auf Sauerteig
    Auberginenauflauf: Mit Kräutern und Bergkäse
    Mandeltarte: Warm serviert mit Vanillesahne
    Kirschbaiser: Knusprig, mit Sommerfrüchten
  notes:
    Heute früh geerntet: Unser Gemüse kommt von Höfen aus der Nähe, darum folgt die Karte dem, was reif ist.
    Geliefert per Rad: Jede Bestellung fährt einzeln, und Sie verfolgen sie vom Ofen bis zur Haustür.
    Allergien im Blick: Alle Zutaten stehen beim Gericht. Glutenfreies bereiten wir getrennt zu.
    Schalen mit Pfand: Geben Sie leere Behälter einfach zurück. Wir spülen sie und nutzen sie erneut.
zh:
  brands: [禾味小厨, 一勺鲜]
  nav: [今日菜单, 附近门店, 团餐预订, 家常食谱, 礼品卡]
  headlines: [从菜场到餐桌的新鲜, 三十分钟，热饭到家]
  lead: 菜单随时令更换，每一道都在开放式厨房里现点现做，再趁热送到城市的每个角落。
  calls: [立即点餐, 预订座位, 来一份]
  title: 今日推荐菜品
  value: "{money}"
  tags: [凉菜, 面饭, 烤制, 甜品]
  stats: [售出餐品, 合作农场, 准时送达率, 食客评分]
  items:
    田园时蔬沙拉: 萝卜、豌豆配清爽柠檬汁
    芝麻拌胡萝卜: 香脆爽口，撒上现炒芝麻
    菌菇汤面: 鲜菇、青菜加一颗溏心蛋
    椰香咖喱饭: 鹰嘴豆与菠菜慢火炖煮
    番茄薄饼: 手工面团，铺满罗勒和奶酪
    蒜香烤茄子: 炭火慢烤，软糯入味
    杏仁酥挞: 温热上桌，搭配香草奶油
    樱桃奶冻: 入口即化，缀以当季鲜果
  notes:
    清晨现摘食材: 蔬菜来自一小时车程内的农场，地里什么成熟，菜单上就有什么。
    专人保温配送: 骑手每次只送一单，从出锅到送达，全程都能查看配送进度。
    认真对待过敏原: 每道菜都完整列出配料，无麸质餐品在独立的操作台制作。
    餐盒循环使用: 把空餐盒交给下一位骑手，我们清洗消毒后会将押金退回账户。
