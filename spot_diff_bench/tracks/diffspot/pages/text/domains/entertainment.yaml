layouts: [hero_search, hero_split, grid, grid, detail, bento, front, pricing, listing, feed, sign_in]
art: [landscape, pattern, city]
brands: [Reelhouse, Lumaplay, Encorely, Nightjar TV]
icons: [film, drama, rocket, orbit, globe, fish, music, mic-vocal]
note_icons: [clapperboard, download, users, ticket]
values: [42, 148]
en:
  nav: [Movies, Series, Live, Kids, My list]
  headlines: [Stories worth staying up for, Your front row seat is ready, Something new every Friday night]
  lead: Festival films, original series and live concerts, picked by people who love them and shown without ad breaks.
  calls: [Start watching, Play trailer, Watch]
  title: Trending tonight
  value: "{number} min"
  tags: [Drama, Sci-fi, Documentary, Music]
  stats: [Hours streamed, New releases, Watched to the end, Viewer rating]
  items:
    The Salt Road: Two sisters cross a desert to get home
    Winter Tenants: A hotel keeps its last four guests
    Signal from Vesta: A mining crew hears its own voices
    Second Orbit: The rescue ship arrives a century late
    Cities at Dawn: One morning on six continents
    Under the Kelp: A year inside an ocean forest
    Rooftop Sessions: Nine bands play above the traffic
    The Last Encore: A farewell tour, filmed from the wings
  notes:
    Premieres every week: New films arrive each Friday, many of them straight from festivals and months before any other service.
    Take it with you: Download whole seasons for the flight, then pick up on the big screen exactly where you stopped.
    Watch together from afar: Start a shared room, send the link to friends, and playback stays in step while you chat.
    Early access to tickets: Members can book seats for concerts and cinema previews two days before the general sale opens.
es:
  nav: [Películas, Series, En directo, Infantil, Mi lista]
  headlines: [Historias que quitan el sueño, Un estreno cada viernes]
  lead: Cine de festivales, series originales y conciertos en directo, elegidos con cariño y sin cortes de publicidad.
  calls: [Ver ahora, Ver tráiler, Ver]
  title: Tendencias de hoy
  value: "{number} min"
  tags: [Drama, Fantasía, Documental, Música]
  stats: [Horas vistas, Estrenos, Vistas enteras, Valoración]
  items:
    La ruta de la sal: Dos hermanas cruzan el desierto
    Huéspedes de enero: Un hotel con sus últimos clientes
    Señal desde Vesta: Unos mineros oyen su propia voz
    Segunda órbita: El rescate llega un siglo tarde
    Ciudades al alba: Una mañana en seis continentes
    Bajo las algas: Un año en un bosque submarino
    Desde la azotea: Nueve bandas tocan sobre la ciudad
    El último bis: Una despedida entre bastidores
  notes:
    Estrenos semanales: Cada viernes llegan películas nuevas, muchas recién salidas de los festivales.
    Llévatelo contigo: Descarga temporadas para el viaje y sigue en la tele justo donde lo dejaste.
    Juntos a distancia: Crea una sala, envía el enlace a tus amigos y ved lo mismo mientras charláis.
    Entradas anticipadas: Los socios reservan conciertos y preestrenos dos días antes de la venta general.
de:
  nav: [Filme, Serien, Live, Kinder, Meine Liste]
  headlines: [Geschichten für lange Nächte, Jeden Freitag etwas Neues]
  lead: Festivalfilme, eigene Serien und Konzerte, mit Liebe ausgewählt und ganz ohne Werbepausen gezeigt.
  calls: [Jetzt schauen, Trailer ansehen, Starten]
  title: Heute im Trend
  value: "{number} Min."
  tags: [Drama, Sci-Fi, Doku, Musik]
  stats: [Stunden gesehen, Neustarts, Zu Ende geschaut, Bewertung]
  items:
    Die Salzstraße: Zwei Schwestern in der Wüste
    Wintergäste: Ein Hotel und seine letzten Bewohner
    Signal von Vesta: Eine Crew hört die eigenen Stimmen
    Zweiter Orbit: Die Rettung kommt viel zu spät
    Städte am Morgen: Ein Tag auf sechs Kontinenten
    Unter dem Tang: Ein Jahr im Wald des Meeres
    Dachkonzerte: Neun Bands über der Stadt
    Die letzte Zugabe: Ein Abschied hinter der Bühne
  notes:
    Jede Woche Premieren: Freitags kommen neue Filme dazu, viele davon direkt von den großen Festivals.
    Einfach mitnehmen: Lade ganze Staffeln für den Flug und schau zu Hause an derselben Stelle weiter.
    Gemeinsam schauen: Öffne einen Raum, schick den Link an Freunde, und alle sehen dasselbe Bild.
    Früher an Karten: Mitglieder buchen Konzerte und Vorpremieren zwei Tage vor allen anderen.
zh:
  brands: [星幕影视, 夜莺剧场]
  nav: [电影, 剧集, 直播, 少儿, 我的片单]
  headlines: [好故事，值得为它熬夜, 每个周五都有新片上线]
  lead: 影展佳作、原创剧集和现场音乐会，由热爱电影的编辑精心挑选，全程没有广告打扰。
  calls: [立即观看, 播放预告, 播放]
  title: 今晚热播
  value: "{number}分钟"
  tags: [剧情, 科幻, 纪录片, 音乐]
  stats: [播放时长, 本月上新, 完播率, 观众评分]
  items:
    盐之路: 两姐妹穿越沙漠踏上归途
    冬日房客: 一家旅馆和最后四位客人
    灶神星来信: 采矿队听见了自己的声音
    第二轨道: 救援飞船迟到了一个世纪
    城市的黎明: 六个大洲的同一个清晨
    海藻林之下: 在海底森林度过的一年
    天台音乐会: 九支乐队在车流之上演出
    最后的返场: 从后台记录一场告别巡演
  notes:
    每周都有首映: 新片每周五准时上线，不少作品刚刚结束影展放映便与你见面。
    随时随地接着看: 出发前下载整季剧集，回到家还能在电视上从上次的位置继续播放。
    异地也能一起看: 创建放映室并把链接发给朋友，大家边聊边看，进度始终同步。
    会员优先购票: 音乐会和点映场次提前两天向会员开放，好座位不必再抢。
