layouts: [listing, listing, hero_search, hero_search, grid, detail, hero_split, form, table, dashboard]
art: [house]
brands: [Keystead, Hearthmap, Brickvale, Doorwell Homes]
icons: [building, building-2, house, trees, warehouse, hotel, fence, waves]
note_icons: [badge-check, video, calculator, map]
values: [950, 4200]
en:
  nav: [Buy, Rent, Sell, Mortgages, Agents]
  headlines: [Find a place that feels like home, Your next address is on this list, Move in sooner and worry less]
  lead: Verified homes with floor plans, running costs and honest neighborhood notes, updated every fifteen minutes.
  calls: [Browse homes, Get a valuation, Tour]
  title: New homes to rent
  value: "{money}/mo"
  tags: [Apartments, Houses, Lofts, Cottages]
  stats: [Homes listed, Local agents, Let in a month, Tenant rating]
  items:
    Parkside two-bed: Third floor with a sunny balcony
    Station Square studio: Furnished, two minutes from trains
    Maple Row house: Three bedrooms and a walled garden
    Orchard Lane villa: A double garage and mature trees
    Old Mill loft: Brick walls and very high ceilings
    Canal Wharf duplex: Open plan with a roof terrace
    Meadow cottage: A wood stove and a new kitchen
    Lakeview bungalow: All on one level, with a private dock
  notes:
    Every listing is checked: An agent visits each home, measures the rooms and confirms that it is still available before it goes live.
    Tour from your sofa: Walk through on a live video call, ask to see inside the cupboards, then visit only your favorites.
    Know the full cost: Heating, parking and service charges appear beside the rent, so you can compare homes fairly.
    Get to know the street: Check schools, noise and the real commute at rush hour for any address before you make an offer.
es:
  nav: [Comprar, Alquilar, Vender, Hipotecas, Agencias]
  headlines: [Encuentra un lugar al que llamar hogar, Tu próxima casa está aquí]
  lead: Viviendas verificadas con planos, gastos reales y datos del barrio, actualizadas cada quince minutos.
  calls: [Ver viviendas, Tasar mi casa, Visitar]
  title: Novedades en alquiler
  value: "{money}/mes"
  tags: [Pisos, Casas, Lofts, Rústicas]
  stats: [Anuncios, Agentes locales, Alquiladas al mes, Valoración]
  items:
    Piso junto al parque: Tercera planta con balcón soleado
    Estudio céntrico: Amueblado y al lado de la estación
    Adosado Los Arces: Tres dormitorios y jardín cerrado
    Chalet La Huerta: Garaje doble y árboles frutales
    Loft del Molino: Ladrillo visto y techos muy altos
    Dúplex del Canal: Diáfano y con gran terraza
    Casa del Prado: Estufa de leña y cocina nueva
    Casita del Lago: Una sola planta con embarcadero
  notes:
    Anuncios verificados: Un agente visita cada vivienda, la mide y confirma que sigue disponible.
    Visita desde el sofá: Recorre la casa por videollamada y acude en persona solo a tus favoritas.
    El coste completo: Calefacción, garaje y comunidad aparecen junto a la renta para comparar bien.
    Conoce el barrio: Consulta colegios, ruido y tiempo real de trayecto antes de hacer una oferta.
de:
  nav: [Kaufen, Mieten, Verkaufen, Finanzieren, Makler]
  headlines: [Finden Sie Ihr neues Zuhause, Die nächste Adresse wartet schon]
  lead: Geprüfte Objekte mit Grundriss, Nebenkosten und ehrlichen Hinweisen zur Lage, laufend aktualisiert.
  calls: [Objekte finden, Wert ermitteln, Ansehen]
  title: Neu zur Miete
  value: "{money} kalt"
  tags: [Wohnungen, Häuser, Lofts, Landhäuser]
  stats: [Inserate, Makler vor Ort, Schnell vermietet, Mieternote]
  items:
    Wohnung am Park: Dritter Stock mit Südbalkon
    Studio am Bahnhof: Möbliert und zentral gelegen
    Haus im Ahornweg: Vier Zimmer und eigener Garten
    Villa am Obsthof: Doppelgarage und alte Bäume
    Loft Alte Mühle: Backstein und sehr hohe Decken
    Maisonette am Kanal: Offen geschnitten, mit Terrasse
    Kate an der Wiese: Kaminofen und neue Küche
    Bungalow am See: Ebenerdig, mit eigenem Steg
  notes:
    Jedes Inserat geprüft: Wir besuchen jedes Objekt, messen die Räume und prüfen, ob es noch frei ist.
    Rundgang vom Sofa: Sehen Sie sich per Video um und besuchen Sie danach nur Ihre Favoriten.
    Alle Kosten im Blick: Heizung, Stellplatz und Hausgeld stehen direkt neben der Miete.
    Die Lage kennen: Prüfen Sie Schulen, Lärm und den echten Arbeitsweg für jede Adresse.
zh:
  brands: [安檐找房, 邻里居]
  nav: [买房, 租房, 卖房, 房贷计算, 经纪人]
  headlines: [找一个真正像家的地方, 你的下一个住址就在这里]
  lead: 房源全部实地核验，附带户型图、居住成本和真实的周边介绍，每十五分钟更新一次。
  calls: [浏览房源, 免费估价, 约看]
  title: 最新出租房源
  value: "{money}/月"
  tags: [公寓, 别墅, 复式, 小院]
  stats: [在线房源, 本地经纪人, 当月成交率, 租客评分]
  items:
    公园旁两居室: 位于三楼，带朝南阳台
    站前精装开间: 家具齐全，步行两分钟到地铁
    枫林路联排: 三间卧室，带独立花园
    果岭独栋别墅: 双车位，庭院绿树成荫
    老厂房挑高复式: 红砖墙面，空间开阔明亮
    运河湾跃层: 开放式格局，附赠屋顶露台
    青草坡小院: 配有壁炉和全新厨房
    临湖平层小屋: 无需爬楼，出门即是湖岸
  notes:
    套套实地核验: 经纪人会上门测量每个房间，确认房源真实可租之后才会发布。
    在家就能看房: 通过视频连线逐间查看，选出最中意的几套再到现场参观。
    费用一目了然: 取暖费、停车费和物业费都列在租金旁边，方便公平比较。
    提前了解周边: 签约之前，先查看附近的学校、噪声情况和高峰期通勤时间。
