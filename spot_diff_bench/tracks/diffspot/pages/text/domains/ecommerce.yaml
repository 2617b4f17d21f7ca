layouts: [grid, grid, detail, detail, listing, hero_split, bento, form, table, dashboard, help]
art: [object]
brands: [Oakhollow, Nestwick, Fernmarkt, Halden Goods, Cartwren]
icons: [armchair, sofa, lamp, lamp-desk, headphones, speaker, backpack, watch]
note_icons: [truck, rotate-ccw, leaf, shield-check]
values: [29, 420]
en:
  nav: [New in, Collections, Bestsellers, Gifts, Outlet]
  headlines: [Good things for everyday living, The autumn collection has landed, Buy it once and keep it for years, Small upgrades for every room]
  lead: Furniture, lighting and gear from independent workshops, tested in real homes and priced without the showroom markup.
  calls: [Shop the range, View lookbook, Add to cart]
  title: Popular this week
  value: "{money}"
  tags: [Seating, Lighting, Audio, Accessories]
  stats: [Orders shipped, Partner makers, On-time delivery, Buyer rating]
  items:
    Reading armchair: Deep seat in soft wool on an ash frame
    Two-seat sofa: Washable covers and feather cushions
    Linen table lamp: A warm glow from a glazed stone base
    Studio task light: Dimmable, with a weighted steel arm
    Travel headphones: Noise cancelling for up to 40 hours
    Shelf speaker: Room-filling sound in a walnut case
    Commuter backpack: Waxed canvas with a laptop sleeve
    Field watch: Sapphire glass and a leather strap
  notes:
    Free two-day delivery: Order by four in the afternoon and your parcel leaves our warehouse the same day, tracked to your door.
    Sixty days to decide: Live with it for a while. If it does not suit the room, we collect it and refund the full amount.
    Honest materials: Every product lists where its wood, wool and metal came from, and how to repair it when the time comes.
    Five-year guarantee: Frames, fittings and electronics are covered, and spare parts stay in stock for a full decade.
es:
  nav: [Novedades, Colecciones, Más vendidos, Regalos, Rebajas]
  headlines: [Cosas buenas para el día a día, Ya está aquí la colección de otoño]
  lead: Muebles, lámparas y accesorios de talleres independientes, probados en casas reales y a un precio justo.
  calls: [Comprar ahora, Ver catálogo, Añadir]
  title: Lo más visto esta semana
  value: "{money}"
  tags: [Asientos, Iluminación, Sonido, Accesorios]
  stats: [Pedidos enviados, Talleres, Entregas a tiempo, Valoración]
  items:
    Sillón de lectura: Asiento de lana y patas de fresno
    Sofá de dos plazas: Fundas lavables y cojines de pluma
    Lámpara de lino: Luz cálida sobre una base de piedra
    Flexo de estudio: Regulable y con brazo de acero
    Auriculares de viaje: Sin ruido durante 40 horas
    Altavoz compacto: Gran sonido en una caja de nogal
    Mochila urbana: Lona encerada con funda de portátil
    Reloj de campo: Cristal de zafiro y correa de piel
  notes:
    Envío gratis en 48 horas: Haz tu pedido antes de las cuatro y saldrá del almacén ese mismo día con seguimiento.
    Sesenta días de prueba: Si no encaja en tu casa, pasamos a recogerlo y te devolvemos todo el importe.
    Materiales honestos: Cada ficha indica de dónde vienen la madera, la lana y el metal, y cómo repararlos.
    Cinco años de garantía: Cubre estructuras y electrónica, y guardamos recambios durante toda una década.
de:
  nav: [Neuheiten, Kollektionen, Bestseller, Geschenke, Outlet]
  headlines: [Gute Dinge für jeden Tag, Die Herbstkollektion ist da]
  lead: Möbel, Leuchten und Zubehör aus kleinen Werkstätten, im Alltag erprobt und ohne Aufschlag verkauft.
  calls: [Jetzt stöbern, Zum Katalog, Kaufen]
  title: Diese Woche beliebt
  value: "{money}"
  tags: [Sitzmöbel, Leuchten, Audio, Zubehör]
  stats: [Bestellungen, Werkstätten, Pünktlich geliefert, Bewertung]
  items:
    Lesesessel: Weiche Wolle auf einem Eschengestell
    Zweisitzer: Waschbare Bezüge und Federkissen
    Tischleuchte Leinen: Warmes Licht auf einem Steinsockel
    Arbeitsleuchte: Dimmbar, mit schwerem Stahlarm
    Reisekopfhörer: Bis zu 40 Stunden lang Ruhe
    Regallautsprecher: Voller Klang im Nussbaumgehäuse
    Stadtrucksack: Gewachstes Segeltuch mit Laptopfach
    Armbanduhr: Saphirglas und Band aus Leder
  notes:
    Gratis in zwei Tagen: Wer bis 16 Uhr bestellt, dessen Paket verlässt unser Lager noch am selben Tag.
    Sechzig Tage testen: Passt es nicht in den Raum, holen wir es ab und erstatten den vollen Betrag.
    Ehrliches Material: Bei jedem Stück steht, woher Holz, Wolle und Metall stammen und wie man es pflegt.
    Fünf Jahre Garantie: Sie gilt für Gestell und Elektronik. Ersatzteile führen wir ein ganzes Jahrzehnt.
zh:
  brands: [木语集, 栖物商城]
  nav: [新品上架, 全部系列, 热销榜, 礼物指南, 特惠专区]
  headlines: [把好物带进日常生活, 秋季家居系列全新上市]
  lead: 来自独立工坊的家具、灯具与随身好物，经过真实家庭试用，省去中间环节，价格更实在。
  calls: [立即选购, 查看图册, 加入购物车]
  title: 本周人气好物
  value: "{money}"
  tags: [座椅, 灯具, 影音, 配饰]
  stats: [已发订单, 合作工坊, 准时送达率, 买家评分]
  items:
    羊毛阅读椅: 加深座面，白蜡木框架稳固耐用
    双人布艺沙发: 外套可拆洗，搭配羽绒靠垫
    亚麻台灯: 石材底座，光线温暖柔和
    金属工作灯: 无级调光，灯臂可自由调节
    降噪头戴耳机: 轻巧便携，续航长达四十小时
    书架音箱: 胡桃木箱体，声音饱满通透
    通勤双肩包: 防水帆布，内置电脑隔层
    户外腕表: 蓝宝石镜面，搭配真皮表带
  notes:
    全场包邮两日达: 下午四点前下单，当天即可从仓库发出，物流信息全程可查。
    六十天安心试用: 如果觉得与房间不搭，我们免费上门取件，并全额退还货款。
    用料公开透明: 每件商品都注明木材、羊毛和金属的来源，以及日后的保养方法。
    五年质量保证: 框架、五金与电子部件均在保修范围内，配件持续供应十年。
